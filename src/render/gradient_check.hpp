// Holds a derivative against finite differences of the loss in double precision.
#pragma once

#include "render/scene_gradient.hpp"

namespace diffdvr {

/// Along one direction in parameter space.
struct DirectionCheck {
  double derivative, difference;
  double error, tolerance;

  bool passes() const { return error <= tolerance; }
};

/// Tries a few seeded random directions. Each number moves in proportion to itself, or for a density to its distance
/// from 0 and 1, because the loss has kinks at empty space, where a difference says nothing.
std::vector<DirectionCheck> check_derivative(Renderer& renderer, const CheckedObjective& objective,
                                             std::span<const View> views, Unknown unknown,
                                             const Derivative& derivative);

}  // namespace diffdvr
