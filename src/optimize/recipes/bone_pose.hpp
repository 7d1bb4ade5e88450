// The pose of the bones in which the volume looks like the references, coarse to fine. If the settings free the
// cameras, each of those moves too.
#pragma once

#include "optimize/recipes/joint.hpp"

namespace diffdvr {

class BonePoseRecipe final : public JointRecipe {
 public:
  explicit BonePoseRecipe(const Fit& given);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  Update update_at(const Tick& tick) override;

 private:
  std::vector<int> bins_;    ///< of each stage
  std::vector<View> views_;  ///< at this stage's size
};

}  // namespace diffdvr
