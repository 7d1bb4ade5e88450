// The network that looks like the references. Its coarse levels learn first, so it needs no stages.
#pragma once

#include "optimize/unknowns/weights.hpp"

namespace diffdvr {

class NeuralRecipe final : public Recipe {
 public:
  explicit NeuralRecipe(Fit fit);

  PlacedVolume network() const { return unknown_.network(); }

  std::vector<Stage> stages() const override { return {{"network", 600, 0.01}}; }
  Loss& loss() override { return loss_; }
  std::vector<Unknown*> unknowns() override { return {&unknown_}; }
  Update update_at(const Tick& tick) override { return fit_.batch_at(tick, fit_.views); }
  /// With the network's values at the nodes.
  Scene result() override;

 private:
  Fit fit_;
  NeuralGridUnknown unknown_{fit_};
  Renderer renderer_;
  Loss loss_{renderer_, fit_.objective};
};

}  // namespace diffdvr
