#pragma once

#include "optimize/problem.hpp"
#include "optimize/volume_level.hpp"

namespace diffdvr {

using Form = OptimizeSettings::Form;

/// What the scene asks for, or else what suits it.
Form form_of(const LoadedScene& loaded);

/// Throws a MachineError that names the cure if the reconstruction cannot fit on the device.
void require_room(Device& device, const LoadedScene& loaded);

/// The volume that looks like the references, coarse to fine. Where density decides more than a ramp of absorption,
/// descent on it sticks, so that form first finds colours, then picks densities for them, and refines those.
class VolumeProblem final : public Problem {
 public:
  VolumeProblem(Device& device, const LoadedScene& loaded, std::vector<View> views, const CheckedObjective& objective);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  double update(const Tick& tick) override;
  void exchange(Archive& archive) override;
  LoadedScene result() override;

 private:
  struct Plan {
    Stage stage;
    int halvings;
    bool colors;
  };

  void plan_levels(bool colors);
  LoadedScene scene_with(PlacedVolume volume) const;
  PlacedVolume first_volume() const;
  PlacedVolume next_volume(const Plan& plan);
  double absorption_per_value(bool colors) const;
  ValueRule rule(double reach, const Range& bounds, double strength) const;

  Device& device_;
  LoadedScene loaded_;
  OptimizeSettings settings_;
  Form form_;
  CheckedObjective objective_;
  std::vector<View> views_, level_views_;
  std::vector<Plan> plans_;
  Range density_bounds_;
  double empty_loss_ = 0, signal_ = 0;  ///< of an empty volume: the loss, and the root mean square error
  double noise_ = 0;                    ///< of a reference pixel

  std::unique_ptr<VolumeLevel> level_;
  double magnitude_ = 0;  ///< of this level's greater densities or absorptions, above the least
  double strength_ = 0;   ///< of this level's total variation, for values that span 1
};

}  // namespace diffdvr
