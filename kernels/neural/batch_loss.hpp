// The loss that a model is trained on. The formulas are tiny-cuda-nn's.
#pragma once

#include "kernels/arrays/greatest.hpp"
#include "kernels/neural/jobs.hpp"

namespace diffdvr {

enum class PointLoss : std::uint8_t { l2, l1, relative_l2, relative_l1, mape, smape };

/// The mean over a batch's points and outputs, and its derivative. A relative loss's denominator counts as a constant.
struct BatchLoss {
  static constexpr int width = 1;

  PointLoss kind;
  int output_count;
  Columns outputs, targets, d_outputs;
  float* max_d_output;  ///< zero at first
  double* sums;

  DVR_INLINE static std::int64_t groups() { return 1; }
  DVR_INLINE std::int64_t count() const { return outputs.length * output_count; }

  DVR_INLINE void add(std::int64_t /*group*/, std::int64_t index, double* sum) const {
    const float y = outputs.values[index], target = targets.values[index], error = y - target;
    const float weight = 1 / (denominator(y, target) * static_cast<float>(count()));
    const bool is_squared = kind == PointLoss::l2 || kind == PointLoss::relative_l2;
    const float slope = is_squared ? 2 * error : error < 0 ? -1.0F : 1.0F;
    sum[0] += (is_squared ? error * error : abs(error)) * weight;
    d_outputs.values[index] = slope * weight;
    raise_to(max_d_output, abs(slope * weight));
  }

  DVR_INLINE float denominator(float y, float target) const {
    constexpr float least = 0.01F;
    if (kind == PointLoss::relative_l2) return y * y + least;
    if (kind == PointLoss::relative_l1) return abs(y) + least;
    if (kind == PointLoss::mape) return abs(target) + least;
    return kind == PointLoss::smape ? (abs(y) + abs(target)) / 2 + least : 1;
  }
};

}  // namespace diffdvr
