// What a neural model's kernels are given: a batch of points, as columns of numbers.
#pragma once

#include "kernels/neural/architecture.hpp"

namespace diffdvr {

/// A batch's length is a multiple of this, so that no kernel needs a mask. The points past its end have no derivative.
inline constexpr int batch_alignment = 128;

/// [column, point]
struct Columns {
  float* values;
  float* tangents;  ///< for a second derivative; else null
  std::int64_t length;

  DVR_INLINE std::int64_t place(int column, std::int64_t point) const { return column * length + point; }
  DVR_INLINE float& at(int column, std::int64_t point) const { return values[place(column, point)]; }
};

/// A grid's weights.
struct TableView {
  const void* weights;
  bool is_half;
  bool is_aligned;  ///< each level starts at a multiple of 16 bytes, and ends at one
};

struct EncodingJob {
  EncodingPart part;
  Columns points, features, d_points, d_features;
  const GridLevel* levels;  ///< of this part; the device fills in these two
  TableView table;
};

/// With `d_outputs` it goes backward, and leaves `outputs` alone.
struct NetworkJob {
  Columns features, outputs, d_features, d_outputs;
  const float* max_d_output;  ///< the greatest magnitude
  float* d_weights;           ///< it adds to them; null if they are not wanted
};

}  // namespace diffdvr
