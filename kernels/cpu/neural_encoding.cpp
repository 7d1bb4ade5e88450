// Encodings and their derivatives, compiled for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/neural_encoding.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/neural.hpp"
#include "kernels/cpu/neural_lanes.hpp"
#include "kernels/neural/fixed_encodings.hpp"

DVR_KERNELS_BEGIN

template <class Real, bool Backward>
struct EncodingPass {
  template <int Axes>
  DVR_ONE_COPY static void of_grid(const EncodingJob& job, std::int64_t first, std::int64_t end) {
    for (int index = 0; index < job.part.slices(); ++index) {
      const GridSlice slice(job, index);
      for (std::int64_t point = first; point < end; point += lane_count) {
        if constexpr (Backward) grid_backward<Axes>(job, slice, Points<Real>{point});
        if constexpr (!Backward) encode_grid<Axes>(job, slice, Points<Real>{point});
      }
    }
  }

  static void run(const EncodingJob& job, std::int64_t first, std::int64_t end) {
    const bool is_grid = job.part.kind == EncodingPart::Kind::grid;
    if (is_grid) with_axes(job.part, [&](auto axes) { of_grid<axes()>(job, first, end); });
    for (std::int64_t point = first; point < end; point += lane_count) {
      if constexpr (!Backward) encode_fixed(job, Points<Real>{point});
      if constexpr (Backward) {
        if (!is_grid) fixed_backward(job, Points<Real>{point});
      }
    }
  }
};

template <class Real, int Axes>
DVR_ONE_COPY void add_table_terms(const EncodingJob& job, const GridSlice& slice, float* d_table) {
  float* sums = d_table + slice.weight(0);
  const auto add = [&](TableRows rows, Floats first, Floats second) DVR_INLINE_LAMBDA {
    const auto places = per_lane(rows * slice.features);
    const auto firsts = per_lane(first), seconds = per_lane(second);
    for (int lane = 0; !slice.has_two() && lane < lane_count; ++lane) sums[places.at[lane]] += firsts.at[lane];
    for (int lane = 0; slice.has_two() && lane < lane_count; ++lane) {
      float* pair = sums + places.at[lane];
      const float a = pair[0] + firsts.at[lane], b = pair[1] + seconds.at[lane];
      pair[0] = a;
      pair[1] = b;
    }
  };
  for (Points<Real> at{0}; at.first < job.points.length; at.first += lane_count) {
    const GridCell<Real, Axes> cell(job, slice.level, at);
    const FeaturePair<Real> d = d_pair(job, slice, at);
    for (int side = 0; side < 2; ++side) table_terms(cell, d, side, add);
  }
}

void encode_points(const EncodingJob& job, std::int64_t first, std::int64_t end) {
  if (job.points.tangents != nullptr) return EncodingPass<Dual<Floats>, false>::run(job, first, end);
  EncodingPass<Floats, false>::run(job, first, end);
}

void points_backward(const EncodingJob& job, std::int64_t first, std::int64_t end) {
  if (job.points.tangents != nullptr) return EncodingPass<Dual<Floats>, true>::run(job, first, end);
  EncodingPass<Floats, true>::run(job, first, end);
}

void slice_backward(const EncodingJob& job, int index, float* d_table) {
  const GridSlice slice(job, index);
  with_axes(job.part, [&](auto axes) {
    if (job.points.tangents != nullptr) return add_table_terms<Dual<Floats>, axes()>(job, slice, d_table);
    add_table_terms<Floats, axes()>(job, slice, d_table);
  });
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(encode_points);
HWY_EXPORT(points_backward);
HWY_EXPORT(slice_backward);

void cpu::encode(const EncodingJob& job, std::int64_t first, std::int64_t end) {
  HWY_DYNAMIC_DISPATCH(encode_points)(job, first, end);
}

void cpu::encoding_backward(const EncodingJob& job, std::int64_t first, std::int64_t end) {
  HWY_DYNAMIC_DISPATCH(points_backward)(job, first, end);
}

void cpu::table_backward(const EncodingJob& job, int slice, float* d_table) {
  HWY_DYNAMIC_DISPATCH(slice_backward)(job, slice, d_table);
}

}  // namespace diffdvr
#endif
