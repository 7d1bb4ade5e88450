#include "optimize/recipes/bone_pose.hpp"

#include <fmt/format.h>

#include "loss/references.hpp"

namespace diffdvr {

BonePoseRecipe::BonePoseRecipe(const Fit& given)
    : JointRecipe(given, given.settings.free ? Wrt{"bones", "camera"} : Wrt{"bones"}),
      bins_(halvings(given.views, 48)) {
  if (bins_.size() == 1) bins_.push_back(1);
  require_something_in_sight(loss().renderer(), given.views);
}

std::vector<Stage> BonePoseRecipe::stages() const {
  std::vector<Stage> all;
  double rate = 0.04;
  for (const int bin : bins_) {
    all.push_back({fmt::format("{} pixels", fit().views.front().columns() / bin), all.empty() ? 100 : 60, rate, 0.05});
    rate /= all.size() == 1 ? 5 : 2;
  }
  all.back().last_share = 0;
  return all;
}

void BonePoseRecipe::begin(std::size_t stage) {
  views_ = fit().views;
  for (View& view : views_) view = binned(fit().device, view, bins_[stage]);
}

Update BonePoseRecipe::update_at(const Tick& tick) {
  return shuffled_batch(views_, fit().settings.batch.value_or(8), fit().settings.seed, tick.update);
}

}  // namespace diffdvr
