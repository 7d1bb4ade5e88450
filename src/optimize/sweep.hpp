// The entropy of many views.
#pragma once

#include "render/loss_pass.hpp"

namespace diffdvr {

/// The entropies in the scene's objective; `opacity_entropy` if it has none.
CheckedObjective entropy_objective(const Scene& scene, std::span<const View> views);

/// The weighted sum of each view's entropies.
std::vector<double> entropies(LossPass& pass, std::span<const View> views);

}  // namespace diffdvr
