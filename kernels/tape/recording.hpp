// Tasks between a tape's pages and a model's batch.
#pragma once

#include "kernels/arrays/greatest.hpp"
#include "kernels/march/adjoint_job.hpp"
#include "kernels/tape/planning.hpp"

namespace diffdvr {

/// The samples of some pages, or the points one node beside them: a gradient is their central difference. Near a face
/// of the box, the two move inward together.
struct Probe {
  TapeView tape;
  const TapeRay* rays;
  const int* owners;
  int first_page, pages;
  Triple<float> last;  ///< node of the box
  int axis;            ///< -1 for the samples themselves
  float side;          ///< -1 or 1

  DVR_INLINE std::int64_t samples() const { return std::int64_t{pages} * TapeView::page; }
  DVR_INLINE int outputs() const { return tape.has_colors ? 4 : 1; }
  DVR_INLINE std::int64_t place(std::int64_t point) const { return std::int64_t{first_page} * TapeView::page + point; }
  DVR_INLINE int channel(int output) const { return output + axis + 1; }
  DVR_INLINE float reach() const { return min(1.0F, vec3<float>(last)[axis] / 2); }
  DVR_INLINE float weight() const { return axis < 0 ? 1 : side / (2 * reach()); }

  DVR_INLINE Vec3<float> position(std::int64_t point) const {
    const int owner = owners[first_page + point / TapeView::page];
    const int sample = owner / tape.rays * TapeView::page + static_cast<int>(point % TapeView::page);
    return rays[owner % tape.rays].ray.position(static_cast<float>(sample));
  }

  DVR_INLINE float inward(float x) const { return min(max(x, reach()), vec3<float>(last)[axis] - reach()); }

  /// The second of a pair adds to the first.
  DVR_INLINE void put(float& sum, float term) const { sum = (side > 0 ? sum : 0) + weight() * term; }
};

struct ProbePoints {
  Probe probe;
  Columns points;

  DVR_INLINE std::int64_t count() const { return points.length; }

  DVR_INLINE void operator()(std::int64_t point) const {
    const Vec3<float> position = probe.position(point < probe.samples() ? point : 0), last = vec3<float>(probe.last);
    DVR_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float x = axis == probe.axis ? probe.inward(position[axis]) + probe.side * probe.reach() : position[axis];
      points.at(axis, point) = saturate(x / last[axis]);
    }
  }
};

struct RecordValues {
  Probe probe;
  Columns outputs;

  DVR_INLINE std::int64_t count() const { return probe.samples(); }

  DVR_INLINE void operator()(std::int64_t point) const {
    for (int output = 0; output < probe.outputs(); ++output)
      probe.put(probe.tape.values.at(probe.channel(output), probe.place(point)), outputs.at(output, point));
  }
};

/// Makes a batch's `d_outputs` those of one output itself.
struct ChooseOutput {
  Columns d_outputs;
  int outputs, chosen;
  float* max_d_output;

  DVR_INLINE std::int64_t count() const { return d_outputs.length; }

  DVR_INLINE void operator()(std::int64_t point) const {
    for (int output = 0; output < outputs; ++output) d_outputs.at(output, point) = output == chosen ? 1 : 0;
    if (point == 0) *max_d_output = 1;
  }
};

struct RecordSlopes {
  Probe probe;
  int output;
  Columns d_points;

  DVR_INLINE std::int64_t count() const { return probe.samples(); }

  DVR_INLINE void operator()(std::int64_t point) const {
    const Vec3<float> position = probe.position(point), last = vec3<float>(probe.last);
    DVR_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_held = axis == probe.axis && probe.inward(position[axis]) != position[axis];
      probe.put(probe.tape.slopes.at(3 * probe.channel(output) + axis, probe.place(point)),
                is_held ? 0 : d_points.at(axis, point) / last[axis]);
    }
  }
};

/// From the derivative by the tape, which is in units of `max_d_pixel`, to that by a batch's outputs.
struct TapeBackward {
  Probe probe;
  const float* max_d_pixel;
  float factor;
  Columns d_outputs;
  float* max_d_output;

  DVR_INLINE std::int64_t count() const { return d_outputs.length; }

  DVR_INLINE void operator()(std::int64_t point) const {
    const float scale = max(*max_d_pixel, min_d_pixel) * factor * probe.weight();
    for (int output = 0; output < probe.outputs(); ++output) {
      const bool is_sample = point < probe.samples();
      const float d = is_sample ? probe.tape.d_values.at(probe.channel(output), probe.place(point)) * scale : 0;
      d_outputs.at(output, point) = d;
      raise_to(max_d_output, abs(d));
    }
  }
};

}  // namespace diffdvr
