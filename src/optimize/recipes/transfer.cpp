#include "optimize/recipes/transfer.hpp"

#include <fmt/format.h>

namespace diffdvr {
namespace {

std::vector<int> texel_counts_up_to(int texels) {
  std::vector<int> counts{texels};
  while (counts.front() >= 24) counts.insert(counts.begin(), counts.front() / 2);
  return counts;
}

std::unique_ptr<TransferUnknown> first_function(const Fit& fit) {
  const Scene scene = differentiable_scene(fit.scene, {"tf"});
  if (!fit.is_from_nothing()) return std::make_unique<TransferUnknown>(scene, fit.objective.weights);
  return std::make_unique<TransferUnknown>(scene, fit.objective.weights, fit.settings.prior);
}

}  // namespace

TransferRecipe::TransferRecipe(Fit fit)
    : fit_(std::move(fit)),
      function_(first_function(fit_)),
      renderer_(fit_.device, result(), {"tf"}),
      loss_(renderer_, fit_.objective),
      texel_counts_(texel_counts_up_to(fit_.settings.texels.value_or(128))) {
  require_box_in_sight(fit_.scene, fit_.views);
}

std::vector<Stage> TransferRecipe::stages() const {
  if (!fit_.is_from_nothing()) return {{"refine", 300, 0.04}};
  std::vector<Stage> all(texel_counts_.size());
  std::ranges::transform(texel_counts_, all.begin(),
                         [](int count) { return Stage{fmt::format("{} texels", count), 25, 0.3, 0.3}; });
  all.back() = {all.back().name, 175, 0.2};
  return all;
}

void TransferRecipe::begin(std::size_t stage) {
  if (fit_.is_from_nothing()) function_->resample(texel_counts_[stage]);
}

Scene TransferRecipe::result() {
  Scene found = fit_.scene;
  function_->write_to(found, {});
  return found;
}

}  // namespace diffdvr
