#pragma once

#include "optimize/rigid_motion.hpp"
#include "optimize/variables.hpp"
#include "render/adjoint.hpp"

namespace diffdvr {

/// The pose from which the volume looks like the references, coarse to fine. Several views move as one rig.
class PoseProblem final : public Problem {
 public:
  PoseProblem(Device& device, const LoadedScene& loaded, std::vector<View> views, const CheckedObjective& objective);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  double update(const Tick& tick) override;
  LoadedScene result() override;

  std::vector<View> moved_views() const { return moved(views_, best_); }
  /// Takes each camera from where it was to where it is found.
  Affine motion() const { return motion_.affine(best_); }

 private:
  using Numbers = RigidMotion::Numbers<double>;

  Numbers numbers() const;
  std::vector<View> moved(std::vector<View> views, const Numbers& numbers) const;

  LoadedScene loaded_;
  std::vector<View> views_, level_;
  Renderer renderer_;
  Adjoint adjoint_;
  std::vector<int> bins_;
  std::array<Variable, 6> variables_;
  RigidMotion motion_;
  Numbers best_{};
  double least_loss_ = 0;  ///< of this stage
};

}  // namespace diffdvr
