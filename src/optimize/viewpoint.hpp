#pragma once

#include "optimize/variables.hpp"
#include "render/adjoint.hpp"

namespace diffdvr {

/// The view of greatest entropy. A coarse sweep picks several starts, which then climb in one batch.
class ViewpointProblem final : public Problem {
 public:
  struct Place {
    double yaw, pitch, entropy;
  };

  ViewpointProblem(Device& device, const LoadedScene& loaded);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  double update(const Tick& tick) override;
  void exchange(Archive& archive) override;
  LoadedScene result() override;

  /// At the scene's image size.
  double entropy_of(const Camera& camera);
  /// The coarse sweep, with small images.
  const std::vector<Place>& survey() const { return survey_; }
  const std::vector<std::vector<Place>>& paths() const { return paths_; }

 private:
  /// The numbers of `camera_parameters`.
  using Climber = std::array<Variable, 7>;

  View view_at(const Camera& camera, int bin) const;
  Camera camera_of(const Climber& climber) const;
  void add_climber(const Camera& camera);
  void choose_starts(int count);

  LoadedScene loaded_;
  Camera orbit_;
  Renderer renderer_;
  Adjoint adjoint_;
  int coarse_bin_, bin_ = 1;
  std::vector<Place> survey_;
  std::vector<Climber> climbers_;
  std::vector<std::vector<Place>> paths_;
  Climber leader_;  ///< of the last update
  Climber best_;    ///< at the scene's image size
  double best_entropy_ = 0;
};

}  // namespace diffdvr
