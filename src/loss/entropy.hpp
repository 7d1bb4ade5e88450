// The entropy of many views.
#pragma once

#include "loss/loss.hpp"

namespace diffdvr {

/// The entropies in the scene's objective; `opacity_entropy` if it has none.
CheckedObjective entropy_objective(const SceneFile& scene, ViewSpan views);

/// The weighted sum of each view's entropies.
std::vector<double> entropies(Loss& loss, ViewSpan views);

}  // namespace diffdvr
