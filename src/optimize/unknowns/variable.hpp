// Adam on the host, for the few numbers of a camera or a transfer function.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "kernels/arrays/adam.hpp"
#include "optimize/unknown.hpp"

namespace diffdvr {

/// Checkpoints hold these bytes.
struct Variable {
  double value = 0;
  double scale = 1;  ///< how far it moves in an update, for each unit of the learning rate
  double lower = -std::numeric_limits<double>::infinity(), upper = std::numeric_limits<double>::infinity();
  double mean = 0, square = 0;  ///< Adam's moments, which each stage starts anew

  void descend(double derivative, const Tick& tick) {
    constexpr double beta1 = 0.8,
                     beta2 = 0.95;  // low, as there are few updates and their derivatives hold little noise
    if (tick.in_stage == 0) mean = square = 0;
    value = bounded(value +
                    scale * Adam<double>::at(tick.in_stage, tick.rate, beta1, beta2).step(derivative, mean, square));
    if (!is_usable()) {
      throw InputError("an unknown became {} at update {}; lower optimize.learning_rate, or start without --resume",
                       value, tick.update);
    }
  }

  /// Whether the kernels can take it: they index tables by what they compute from it.
  bool is_usable() const { return std::abs(value) <= 1e30 * std::max(1.0, scale); }

  double bounded(double number) const { return std::min(std::max(number, lower), upper); }

  /// For a variable whose scale and bounds the scene gives. Whatever a checkpoint holds is brought within them.
  void exchange(Archive& archive) {
    for (double* number : {&value, &mean, &square}) archive.exchange(*number);
    if (!archive.restores()) return;
    Archive::require(is_usable());
    value = bounded(value);
  }
};

template <std::size_t Size>
std::array<double, Size> values_of(const std::array<Variable, Size>& variables) {
  std::array<double, Size> values{};
  std::ranges::transform(variables, values.begin(), &Variable::value);
  return values;
}

}  // namespace diffdvr
