// The view of greatest entropy. A coarse sweep picks several starts, which then climb in one batch.
// The search has its own image sizes and step, so that its time does not grow with the scene's.
#pragma once

#include <optional>

#include "optimize/fit.hpp"
#include "optimize/unknowns/variable.hpp"

namespace diffdvr {

/// The numbers of several orbit cameras, as in `camera_parameters`.
struct OrbitCandidates final : Unknown {
  using Orbit = std::array<Variable, 7>;

  std::vector<Orbit> all;

  std::string name() const override { return "camera"; }
  void apply(Update& update) const override;
  void descend(const Update& update, const Gradients& gradients, double loss, const Tick& tick) override;
  void exchange(Archive& archive) override { archive.exchange_fixed(all); }
  /// The recipe picks among them.
  void write_to(Scene& /*scene*/, std::span<View> /*views*/) const override {}
};

class ViewpointRecipe final : public Recipe {
 public:
  struct Place {
    double yaw, pitch, entropy;
  };

  /// It makes its own views.
  explicit ViewpointRecipe(Fit fit);

  std::vector<Stage> stages() const override { return {{"coarse", 24, 2.5, 0.1}, {"fine", 16, 0.6}}; }
  void begin(std::size_t stage) override { is_fine_ = stage > 0; }
  Loss& loss() override { return loss_; }
  std::vector<Unknown*> unknowns() override { return {&candidates_}; }
  Update update_at(const Tick& tick) override;
  double observe(const Update& update, const Losses& losses) override;
  void exchange(Archive& archive) override;
  Scene result() override;

  /// At the scene's image size and step.
  double entropy_of(const Camera& camera);
  /// The coarse sweep, with small images.
  const std::vector<Place>& survey() const { return survey_; }
  const std::vector<std::vector<Place>>& paths() const { return paths_; }

 private:
  using Orbit = OrbitCandidates::Orbit;

  View view_at(const Camera& camera, int bin) const;
  double searched_entropy(const Camera& camera);
  Camera camera_of(const Orbit& orbit) const;
  Orbit orbit_from(const Camera& camera) const;
  void make_survey();
  void choose_starts(int count);

  Fit fit_;
  Camera start_;                            ///< the scene's, as an orbit
  Renderer renderer_;                       ///< at the search's step
  std::optional<Renderer> finer_renderer_;  ///< at the scene's step, if that differs
  Loss loss_;
  int coarse_bin_, fine_bin_;
  bool is_fine_ = true;
  std::vector<Place> survey_;
  OrbitCandidates candidates_;
  std::vector<std::vector<Place>> paths_;
  Orbit leader_;  ///< of the last update
  Orbit best_;    ///< on the fine stage's images
  double best_entropy_ = 0;
};

}  // namespace diffdvr
