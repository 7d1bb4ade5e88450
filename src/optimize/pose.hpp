#pragma once

#include "optimize/rigid_motion.hpp"
#include "optimize/variables.hpp"
#include "render/adjoint.hpp"

namespace diffdvr {

/// The pose from which the volume looks like the references, coarse to fine. Several views move as one rig.
/// It first only shifts, so that the images overlap; then it tries several turns at once, and narrows them down.
class PoseProblem final : public Problem {
 public:
  PoseProblem(Device& device, const LoadedScene& loaded, std::vector<View> views, const CheckedObjective& objective);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  double update(const Tick& tick) override;
  void exchange(Archive& archive) override;
  LoadedScene result() override;

  std::vector<View> moved_views() const { return moved(views_, leader().best); }
  /// Takes each camera from where it was to where it is found.
  Affine motion() const { return motion_.affine(leader().best); }

 private:
  using Numbers = RigidMotion::Numbers<double>;

  struct Candidate {
    std::array<Variable, 6> variables;
    Numbers best{};
    double least_loss = 0;  ///< in this stage

    Numbers numbers() const;
  };

  const Candidate& leader() const { return *std::ranges::min_element(candidates_, {}, &Candidate::least_loss); }
  std::vector<View> moved(std::vector<View> views, const Numbers& numbers) const;
  void add_turned_candidates();
  void descend(Candidate& candidate, std::span<const ByViewRays> by_rays, const Tick& tick) const;

  LoadedScene loaded_;
  std::vector<View> views_, level_;
  Renderer renderer_;
  Adjoint adjoint_;
  std::vector<int> bins_;  ///< of each stage
  std::size_t stage_ = 0;
  RigidMotion motion_;
  std::vector<Candidate> candidates_{1};
};

}  // namespace diffdvr
