#pragma once

#include "optimize/variables.hpp"
#include "render/adjoint.hpp"

namespace diffdvr {

/// The view of greatest entropy. A coarse sweep picks several starts, which then climb in one batch.
/// The search has its own image sizes and step, so that its time does not grow with the scene's.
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

  /// At the scene's image size and step.
  double entropy_of(const Camera& camera);
  /// The coarse sweep, with small images.
  const std::vector<Place>& survey() const { return survey_; }
  const std::vector<std::vector<Place>>& paths() const { return paths_; }

 private:
  /// The numbers of `camera_parameters`.
  using Climber = std::array<Variable, 7>;

  View view_at(const Camera& camera, int bin) const;
  double searched_entropy(const Camera& camera);
  std::vector<std::size_t> active_climbers(std::size_t most) const;
  Camera camera_of(const Climber& climber) const;
  void add_climber(const Camera& camera);
  void choose_starts(int count);

  LoadedScene loaded_;
  Camera orbit_;
  CheckedObjective objective_;
  Renderer renderer_;                       ///< at the search's step
  std::optional<Renderer> finer_renderer_;  ///< at the scene's step, if that differs
  Adjoint adjoint_;
  int coarse_bin_, fine_bin_;
  bool is_fine_ = true;
  std::vector<Place> survey_;
  std::vector<Climber> climbers_;
  std::vector<std::vector<Place>> paths_;
  Climber leader_;  ///< of the last update
  Climber best_;    ///< on the fine stage's images
  double best_entropy_ = 0;
};

}  // namespace diffdvr
