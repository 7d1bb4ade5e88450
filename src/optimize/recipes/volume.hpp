// The volume that looks like the references, coarse to fine. Where density decides more than a ramp of absorption,
// descent on it sticks, so that form first finds colours, then picks densities for them, and refines those.
#pragma once

#include "optimize/unknowns/volume.hpp"

namespace diffdvr {

class VolumeRecipe final : public Recipe {
 public:
  explicit VolumeRecipe(Fit fit);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  Loss& loss() override { return level_->loss; }
  std::vector<Unknown*> unknowns() override { return {&level_->voxels}; }
  Update update_at(const Tick& tick) override { return fit_.batch_at(tick, level_->views); }
  Scene result() override;

 private:
  struct Plan {
    Stage stage;
    int halvings;
    bool colors;
  };

  struct Level {
    std::vector<View> views;
    Renderer renderer;
    Loss loss;
    VolumeUnknown voxels;

    Level(const VolumeRecipe& recipe, const Scene& start, const Plan& plan);
  };

  void plan_levels(bool colors);
  /// All of them, if a level is too large for one.
  Communicator ranks_for(const Plan& plan) const;
  PlacedVolume first_volume() const;
  PlacedVolume next_volume(const Plan& plan);

  Fit fit_;
  Form form_;
  std::shared_ptr<ReferenceStatistics> references_;
  double room_;
  std::vector<Plan> plans_;
  std::unique_ptr<Level> level_;
};

}  // namespace diffdvr
