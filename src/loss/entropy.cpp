#include "loss/entropy.hpp"

#include "core/error.hpp"

namespace diffdvr {

CheckedObjective entropy_objective(const SceneFile& scene, ViewSpan views) {
  const Objective all = scene.objective.value_or(Objective());
  Objective weights{.opacity_entropy = all.opacity_entropy, .color_entropy = all.color_entropy};
  if (!CheckedObjective{weights}.has_entropy()) weights = without_zero_terms({.opacity_entropy = 1}, scene);
  if (!CheckedObjective{weights}.has_entropy()) {
    throw InputError("{}: objective: opacity_entropy is 0, which leaves no entropy; give it or color_entropy a weight",
                     scene.path.string());
  }
  return check_objective(weights, scene, views);
}

std::vector<double> entropies(Loss& loss, ViewSpan views) {
  std::vector<double> all = loss.measure(views).of_views;
  for (double& each : all) each = 0 - each;  // never -0
  return all;
}

}  // namespace diffdvr
