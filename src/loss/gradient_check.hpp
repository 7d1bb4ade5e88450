// Holds a derivative against central differences of the loss in double precision. docs/derivatives.md has the method.
#pragma once

#include <optional>

#include "loss/priors.hpp"

namespace diffdvr {

/// One comparison, along one direction in parameter space.
struct DirectionCheck {
  std::optional<int> column;  ///< whose numbers move; unset if all do
  double derivative = 0, difference = 0;
  double size = 0;  ///< of the derivative's terms, which the tolerance is 0.5% of, plus noise
  double tolerance = 0;

  bool passes() const { return std::abs(derivative - difference) <= tolerance; }
  /// Whether it would fail a derivative that is off by 2%. Kinks and rounding can widen the tolerance beyond that.
  bool is_sharp() const { return tolerance < 0.02 * size; }
};

/// Along each column of the derivative, and along one random direction.
std::vector<DirectionCheck> check_derivative(Loss& loss, ViewSpan views, const std::string& name,
                                             const Block& gradient);

}  // namespace diffdvr
