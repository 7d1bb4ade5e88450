#include "optimize/sweep.hpp"

namespace diffdvr {

CheckedObjective entropy_objective(const Scene& scene, std::span<const View> views) {
  const Objective all = scene.objective.value_or(Objective());
  Objective weights{.opacity_entropy = all.opacity_entropy, .color_entropy = all.color_entropy};
  if (!CheckedObjective{weights}.has_entropy()) weights.opacity_entropy = 1;
  return check_objective(weights, scene, views);
}

std::vector<double> entropies(LossPass& pass, std::span<const View> views) {
  std::vector<double> all = pass.measure(views).of_views;
  for (double& each : all) each = 0 - each;  // never -0
  return all;
}

}  // namespace diffdvr
