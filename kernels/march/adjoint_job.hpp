// What the kernels of adjoint mode are given. Each replays a batch that was just rendered, without a background.
#pragma once

#include <cstdint>
#include <variant>

#include "kernels/march/job.hpp"

namespace diffdvr {

/// The least unit that the kernels work in. Its reciprocal is finite.
inline constexpr float min_d_pixel = 1e-37F;

struct AdjointJob : RenderJob<float> {
  const Rgba<float>* d_pixels;  ///< the loss's derivative
  const float* max_d_pixel;     ///< the greatest magnitude in `d_pixels`; the kernels work in units of it
  const float* max_color;       ///< no sample's colour exceeds it
};

/// The loss's derivative by a `Ray`, and by the step as the length of a sample.
struct alignas(16) RayGradient {
  Triple<float> start, stride;
  float steps, step;
};

/// The loss's derivative by a `Line`. `LineGradient` gives the places.
struct LineTerms {
  static constexpr int size = 9;
  float at[size];
};

struct RayAdjointJob : AdjointJob {
  RayGradient* d_rays;  ///< [view, row, column]
  /// For the tasks that follow a replay: with meshes, they take these in place of `d_rays`.
  const LineTerms* d_lines;
  PoseSums pose_sums;
  /// Under `depth_only`, the derivative by a ray is a multiple of that of its optical depth, which needs no replay.
  /// With this set, `d_rays` take the latter, and the same pass renders the pixels. Only a grid at rest does so.
  bool is_of_depth;
};

struct SumScales {
  PerChannel unit;  ///< what a count is worth, in units of `max_d_pixel`
  /// One ray adds no more to a tile's sum than these times its `Sensitivity`; with one channel, the two together.
  PerChannel gain;
  float terms_per_sum;  ///< of a field: one ray adds no more terms than this to any one sum
};

/// Derivatives are summed as integers, so that the order of the terms cannot change a bit. A tile gathers its terms in
/// 32 bits, at a scale of its own, and then adds them here. kernels/arrays/sum_scales.hpp derives both scales.
struct IntegerSums {
  std::int64_t* counts;
  std::int64_t size;
  int channels;  ///< 4 for colour and absorption, or 1, which then goes by the scales for `absorption`
  const SumScales* scales;
};

/// Sums of three numbers each, at a scale that their greatest term sets; see kernels/arrays/exact_sums.hpp.
struct ExactCounts {
  static constexpr float of_greatest = 0x1p33F;  ///< so a sum has room for as many terms as an image has pixels

  Triple<std::int64_t>* counts;  ///< null if nobody wants them
  float* greatest;
};

/// The sums are [slot, channel]; kernels/optics/transfer.hpp explains the slots.
struct TransferAdjointJob : AdjointJob {
  static constexpr float samples_per_round = 512;  ///< a tile hands on its sums this often, so small steps lose no bits
  IntegerSums sums;
};

/// Room for a batch's rays, as [view, row, column]. A grid that is given it takes its derivative block by block; see
/// kernels/fields/back_projection.hpp.
struct WeightedRays {
  static constexpr int block_cells = 22;             ///< along a side; its sums fit in the shared memory of any GPU
  static constexpr int max_views = 32;               ///< that one worker takes
  static constexpr std::int64_t max_area = 1 << 22;  ///< floats count a view's pixels

  Rgba<float>* starts;   ///< with the number of steps; null where a window is to follow the rays
  Rgba<float>* strides;  ///< with the loss's derivative by the optical depth

  DVR_INLINE static int blocks_along(int nodes) { return (nodes - 2) / block_cells + 1; }
  DVR_INLINE static int block_count(const Triple<int>& size) {
    return blocks_along(size.x) * blocks_along(size.y) * blocks_along(size.z);
  }
};

class RowLocks;

/// There is a sum for each of the field's own parameters.
struct FieldAdjointJob : AdjointJob {
  IntegerSums sums;
  /// A network sums in floats instead, in an order of its own. It adds `factor` times the derivative to these.
  float* d_weights;
  float factor;
  WeightedRays weighted;
  RowLocks* locks = nullptr;  ///< a CPU's windows need these; see kernels/fields/node_window.hpp
};

/// Marches rays, tile by tile.
using RayTask = std::variant<RenderJob<float>, RenderJob<Seeded>, HeldRenderJob, RayAdjointJob, TransferAdjointJob,
                             FieldAdjointJob>;

}  // namespace diffdvr
