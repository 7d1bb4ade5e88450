// The entropy of many views.
#pragma once

#include <functional>

#include "render/loss_pass.hpp"

namespace diffdvr {

/// The entropies in the scene's objective; `opacity_entropy` if it has none.
CheckedObjective entropy_objective(const Scene& scene, std::span<const View> views);

/// The weighted sum of each view's entropies. `advance` is told how many more are done.
std::vector<double> entropies(LossPass& pass, std::span<const View> views,
                              const std::function<void(std::int64_t)>& advance = nullptr);

}  // namespace diffdvr
