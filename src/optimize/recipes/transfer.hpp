// The transfer function under which the volume looks like the references: a texture from nothing, coarse to fine, or
// the scene's own function in its own form.
#pragma once

#include "optimize/fit.hpp"
#include "optimize/unknowns/transfer.hpp"

namespace diffdvr {

class TransferRecipe final : public Recipe {
 public:
  explicit TransferRecipe(Fit fit);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  Loss& loss() override { return loss_; }
  std::vector<Unknown*> unknowns() override { return {function_.get()}; }
  Update update_at(const Tick& tick) override { return fit_.batch_at(tick, fit_.views); }
  Scene result() override;

 private:
  Fit fit_;
  std::unique_ptr<TransferUnknown> function_;
  Renderer renderer_;
  Loss loss_;
  std::vector<int> texel_counts_;
};

}  // namespace diffdvr
