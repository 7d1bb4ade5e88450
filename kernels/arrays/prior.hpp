// The terms of the loss that ask neighbours in the unknown to be alike.
#pragma once

#include <cstdint>

#include "kernels/math/lanes.hpp"

namespace diffdvr {

/// The sum over axes of the mean, over neighbours and channels, of
/// smoothness * d^2 + total_variation * (sqrt(d^2 + softness^2) - softness), where d is their difference.
struct Prior {
  Triple<int> size;
  int channels;
  float smoothness, total_variation;
  float softness = 0.02F;
  /// The planes along z that it leaves to other ranks. Values count from the first of the rest.
  int planes_below = 0, planes_above = 0;

  DVR_INLINE std::int64_t count_in(int planes) const { return std::int64_t{size.x} * size.y * planes * channels; }
  DVR_INLINE std::int64_t count() const { return count_in(size.z - planes_below - planes_above); }

  /// Calls `visit(offset, weight)` for each neighbour of a value.
  template <class Visit>
  DVR_INLINE void each_neighbor(std::int64_t index, Visit visit) const {
    const std::int64_t row_length = static_cast<std::int64_t>(size.x) * channels;
    const auto row = static_cast<int>(index / row_length), z = row / size.y;
    const auto along = [&](int position, int length, std::int64_t stride) DVR_INLINE_LAMBDA {
      const float weight =
          static_cast<float>(length) / (static_cast<float>(count_in(size.z)) * static_cast<float>(length - 1));
      if (position > 0) visit(-stride, weight);
      if (position + 1 < length) visit(stride, weight);
    };
    along(static_cast<int>(index - row * row_length) / channels, size.x, channels);
    along(row - z * size.y, size.y, row_length);
    along(z + planes_below, size.z, row_length * size.y);
  }

  template <class Real>
  DVR_INLINE double value(const Real* values, std::int64_t index) const {
    double sum = 0;
    each_neighbor(index, [&](std::int64_t offset, float weight) DVR_INLINE_LAMBDA {
      if (offset < 0) return;
      const double d = static_cast<double>(values[index + offset]) - values[index], soft = softness;
      sum += weight *
             (smoothness * d * d + (total_variation == 0 ? 0 : total_variation * (sqrt(d * d + soft * soft) - soft)));
    });
    return sum;
  }

  template <class Real>
  DVR_INLINE Real derivative(const Real* values, std::int64_t index) const {
    Real sum = 0;
    each_neighbor(index, [&](std::int64_t offset, float weight) DVR_INLINE_LAMBDA {
      const Real d = values[index] - values[index + offset];
      sum += weight * d * (2 * smoothness + total_variation / sqrt(d * d + softness * softness));
    });
    return sum;
  }
};

struct PriorSum {
  static constexpr int width = 1;

  Prior prior;
  const float* values;
  double* sums;

  DVR_INLINE static std::int64_t groups() { return 1; }
  DVR_INLINE std::int64_t count() const { return prior.count(); }
  DVR_INLINE void add(std::int64_t /*group*/, std::int64_t index, double* sum) const {
    sum[0] += prior.value(values, index);
  }
};

struct PriorGradient {
  Prior prior;
  const float* values;
  float* gradient;  ///< is added to

  DVR_INLINE std::int64_t count() const { return prior.count(); }
  DVR_INLINE void operator()(std::int64_t index) const { gradient[index] += prior.derivative(values, index); }
};

}  // namespace diffdvr
