#include "optimize/sweep.hpp"

namespace diffdvr {

CheckedObjective entropy_objective(const Scene& scene, std::span<const View> views) {
  const Objective all = scene.objective.value_or(Objective());
  Objective weights{.opacity_entropy = all.opacity_entropy, .color_entropy = all.color_entropy};
  if (!CheckedObjective{weights}.has_entropy()) weights.opacity_entropy = 1;
  return check_objective(weights, scene, views);
}

std::vector<double> entropies(LossPass& pass, std::span<const View> views,
                              const std::function<void(std::int64_t)>& advance) {
  std::vector<double> all;
  for (const auto batch : batches(views, pass.renderer().device().traits().batch_pixels)) {
    for (const double loss : pass.measure(batch).of_views) all.push_back(0 - loss);  // never -0
    if (advance) advance(std::ssize(batch));
  }
  return all;
}

}  // namespace diffdvr
