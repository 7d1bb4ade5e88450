// Any of a scene's parameters together, refined from its own values.
#pragma once

#include <memory>

#include "optimize/fit.hpp"

namespace diffdvr {

class JointRecipe : public Recipe {
 public:
  JointRecipe(Fit fit, const Wrt& names);

  std::vector<Stage> stages() const override;
  Loss& loss() override { return loss_; }
  std::vector<Unknown*> unknowns() override;
  Update update_at(const Tick& tick) override { return fit_.batch_at(tick, fit_.views); }
  Scene result() override;

  /// The fit's views, with the cameras found.
  std::vector<View> views() const;

 protected:
  const Fit& fit() const { return fit_; }

 private:
  Fit fit_;
  Renderer renderer_;
  Loss loss_;
  std::vector<std::unique_ptr<Unknown>> unknowns_;
};

}  // namespace diffdvr
