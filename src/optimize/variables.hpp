// Adam on the host, for the few numbers of a camera or a transfer function.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/error.hpp"
#include "kernels/arrays/adam.hpp"
#include "optimize/problem.hpp"

namespace diffdvr {

struct Variable {
  double value = 0;
  double reach = 1;  ///< how far it moves in an update, for each unit of the learning rate
  double least = -std::numeric_limits<double>::infinity(), most = std::numeric_limits<double>::infinity();
  double mean = 0, square = 0;  ///< Adam's moments, which each stage starts anew

  void descend(double derivative, const Tick& tick) {
    if (tick.in_stage == 0) mean = square = 0;
    // Short memories, as there are few updates and their derivatives hold little noise.
    const auto adam = Adam<double>::at(tick.in_stage, tick.rate, 0.8, 0.95);
    value = bounded(value + reach * adam.step(derivative, mean, square));
    if (!is_usable()) {
      throw InputError("an unknown became {} at update {}; lower optimize.learning_rate, or start without --resume",
                       value, tick.update);
    }
  }

  /// Whether the kernels can take it: they index tables by what they compute from it.
  bool is_usable() const { return std::abs(value) <= 1e30 * std::max(1.0, reach); }

  double bounded(double number) const { return std::min(std::max(number, least), most); }
};

}  // namespace diffdvr
