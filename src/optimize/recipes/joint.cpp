#include "optimize/recipes/joint.hpp"

#include "optimize/unknowns/refined.hpp"

namespace diffdvr {

JointRecipe::JointRecipe(Fit fit, const Wrt& names)
    : fit_(std::move(fit)), renderer_(fit_.device, fit_.scene, names), loss_(renderer_, fit_.objective) {
  require_box_in_sight(fit_.scene, fit_.views);
  if (names.contains("poses") && names.contains("vertices"))
    throw InputError("--wrt: the vertices can make any move that the poses can; leave poses out");
  for (const std::string& name : names) unknowns_.push_back(refined_unknown(name, fit_, renderer_.scene()));
}

/// A camera moves only in the updates that see it, so each view gets enough of those.
std::vector<Stage> JointRecipe::stages() const {
  constexpr std::int64_t usual_updates = 400, passes = 60;
  const std::int64_t per_pass = std::ssize(fit_.views) / fit_.batch_size();
  return {{"refine", static_cast<int>(std::max(usual_updates, passes * per_pass)), 0.02}};
}

std::vector<Unknown*> JointRecipe::unknowns() {
  std::vector<Unknown*> all(unknowns_.size());
  std::ranges::transform(unknowns_, all.begin(), [](const auto& each) { return each.get(); });
  return all;
}

Scene JointRecipe::result() {
  Scene found = fit_.scene;
  for (const auto& unknown : unknowns_) unknown->write_to(found, {});
  return found;
}

std::vector<View> JointRecipe::views() const {
  Scene unused = fit_.scene;
  std::vector<View> moved = fit_.views;
  for (const auto& unknown : unknowns_) unknown->write_to(unused, moved);
  return moved;
}

}  // namespace diffdvr
