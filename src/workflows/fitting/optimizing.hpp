// What the optimize commands share.
#pragma once

#include <nlohmann/json.hpp>

#include "optimize/fit.hpp"
#include "workflows/fitting/checkpoints.hpp"
#include "workflows/fitting/matching.hpp"

namespace diffdvr {

/// Runs a recipe with a progress bar, snapshots and checkpoints, and writes history.csv.
class Optimization {
 public:
  /// Checks that the outputs are free. Make it before the recipe, whose set-up counts towards `optimize_seconds`.
  explicit Optimization(Session& session);

  /// What a recipe starts from.
  Fit fit(std::vector<View> views, const CheckedObjective& objective) const {
    return {session_.device, session_.loaded.scene, std::move(views), objective, settings_};
  }

  /// Snapshots show `shown`, or else the result's own camera.
  Scene run(Solver& recipe, const std::optional<View>& shown = std::nullopt);

  const History& history() const { return history_; }
  Figure updates_figure() const;

  /// Has `finish` warn if the result is worse than the start. Both losses are of the same views.
  void compare_with_start(double start_loss, double result_loss);
  void compare_with_start(const Matching& matching, const Scene& start, const Scene& found);

  /// Writes scene.json, the page and metrics.json. Under --strict, a `match` that is poor makes the status 1.
  Result finish(const SceneFile& found, const Page& page, Json figures);

 private:
  void tell(Observer& observer, Solver& recipe, const std::optional<View>& shown) const;
  void write_picture(const std::string& name, ImageFormat format, const Scene& scene, const std::optional<View>& shown);

  Session& session_;
  OptimizeSettings settings_;
  Stopwatch clock_;
  double seconds_ = 0;
  std::int64_t resumed_from_ = 0;
  History history_;
  std::optional<std::string> divergence_;
};

}  // namespace diffdvr
