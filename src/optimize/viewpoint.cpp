#include "optimize/viewpoint.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/sphere.hpp"
#include "optimize/freedom.hpp"
#include "optimize/sweep.hpp"
#include "optimize/view_batches.hpp"

namespace diffdvr {
namespace {

constexpr int survey_views = 512, coarse_side = 64, fine_side = 192;
constexpr std::size_t finalists = 3;
constexpr double start_separation = 18;  // degrees; twice the survey's spacing

/// The factor that leaves the image's shorter side at least `side` pixels.
int bin_for(const RenderSettings& render, int side) {
  return std::max(1, std::min(render.width, render.height) / side);
}

/// A fine step is for smooth shading. The entropy sums over many rays, and is well served by a few hundred samples
/// across the volume, as long as they miss no voxel.
LoadedScene at_search_step(LoadedScene loaded) {
  constexpr double samples = 400;
  const GridFrame grid(loaded.volume->index_to_world, loaded.volume->size);
  double& step = loaded.scene.render.step;
  step = std::max(step, std::min(grid.diameter / grid.spacing / samples, 1.0));
  return loaded;
}

}  // namespace

ViewpointProblem::ViewpointProblem(Device& device, const LoadedScene& loaded)
    : loaded_(loaded),
      orbit_(as_orbit(loaded.scene.camera)),
      objective_(entropy_objective(loaded.scene, std::array{camera_view(loaded.scene)})),
      renderer_(device, at_search_step(loaded)),
      adjoint_(renderer_, objective_),
      coarse_bin_(bin_for(loaded.scene.render, coarse_side)),
      fine_bin_(bin_for(loaded.scene.render, fine_side)) {
  Scene around = loaded.scene;
  around.camera = orbit_;
  around.views = Views{.count = survey_views};
  std::vector<View> views = scene_views(around);
  require_something_in_sight(renderer_, views);
  for (View& view : views) view = binned(device, view, coarse_bin_);
  const std::vector<double> found = entropies(adjoint_.pass(), views);
  for (std::size_t i = 0; i < views.size(); ++i)
    survey_.push_back({views[i].camera.yaw, views[i].camera.pitch, found[i]});

  const OptimizeSettings settings = loaded.scene.optimize.value_or(OptimizeSettings());
  add_climber(orbit_);
  leader_ = best_ = climbers_.front();
  best_entropy_ = searched_entropy(orbit_);
  if (settings.start == OptimizeSettings::Start::nothing) choose_starts(settings.starts.value_or(8));
  paths_.resize(climbers_.size());
}

void ViewpointProblem::add_climber(const Camera& camera) {
  const auto names = loaded_.scene.optimize.value_or(OptimizeSettings()).free;
  const FreeMotions free = free_motions(names.value_or(std::vector{Freedom::yaw, Freedom::pitch}));
  const double length = renderer_.grid_frame().diameter / 2 * radians_per_degree,
               shift = free[3] || free[4] ? length : 0;
  const std::array<double, 7> reaches{free[0] ? 1.0 : 0, free[1] ? 1.0 : 0, free[5] ? length : 0, shift, shift, shift,
                                      free[2] ? 1.0 : 0};
  const CameraParameters<double> numbers = camera_parameters(camera), own = camera_parameters(orbit_);
  Climber& climber = climbers_.emplace_back();
  for (std::size_t i = 0; i < climber.size(); ++i) climber[i] = {reaches[i] == 0 ? own[i] : numbers[i], reaches[i]};
  climber[2].least = std::min(length, own[2]);
}

/// The best places of the survey that lie apart.
void ViewpointProblem::choose_starts(int count) {
  std::vector<Place> ranked = survey_, taken;
  std::ranges::stable_sort(ranked, std::greater(), &Place::entropy);
  climbers_.clear();
  for (const Place& place : ranked) {
    const auto is_near = [&](const Place& other) {
      return dot(direction_at(place.yaw, place.pitch), direction_at(other.yaw, other.pitch)) >
             std::cos(start_separation * radians_per_degree);
    };
    if (std::ssize(taken) == count || std::ranges::any_of(taken, is_near)) continue;
    taken.push_back(place);
    Camera camera = orbit_;
    camera.yaw = place.yaw;
    camera.pitch = place.pitch;
    add_climber(camera);
  }
}

std::vector<Stage> ViewpointProblem::stages() const { return {{"coarse", 24, 2.5, 0.1}, {"fine", 16, 0.6}}; }

void ViewpointProblem::begin(std::size_t stage) { is_fine_ = stage > 0; }

Camera ViewpointProblem::camera_of(const Climber& climber) const {
  Camera camera = orbit_;
  camera.yaw = climber[0].value;
  camera.pitch = climber[1].value;
  camera.distance = climber[2].value;
  camera.center = Vec3d{climber[3].value, climber[4].value, climber[5].value};
  camera.roll = climber[6].value;
  return camera;
}

View ViewpointProblem::view_at(const Camera& camera, int bin) const {
  return binned(renderer_.device(), {camera, loaded_.scene.render.width, loaded_.scene.render.height}, bin);
}

double ViewpointProblem::searched_entropy(const Camera& camera) {
  return entropies(adjoint_.pass(), std::array{view_at(camera, fine_bin_)})[0];
}

double ViewpointProblem::entropy_of(const Camera& camera) {
  if (!finer_renderer_ && renderer_.settings().step != loaded_.scene.render.step)
    finer_renderer_.emplace(renderer_.device(), loaded_);
  LossPass pass(finer_renderer_ ? *finer_renderer_ : renderer_, objective_);
  return entropies(pass, std::array{view_at(camera, 1)})[0];
}

/// Those that stand highest, of the ones that took part in the last update; in their own order.
std::vector<std::size_t> ViewpointProblem::active_climbers(std::size_t most) const {
  std::vector<std::size_t> chosen(climbers_.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::ranges::stable_sort(chosen, std::greater(), [&](std::size_t i) {
    return std::pair(paths_[i].size(), paths_[i].empty() ? 0 : paths_[i].back().entropy);
  });
  chosen.resize(std::min(most, chosen.size()));
  std::ranges::sort(chosen);
  return chosen;
}

double ViewpointProblem::update(const Tick& tick) {
  // All climbers are judged once on the larger images, and only the best go on there.
  const std::vector<std::size_t> active = active_climbers(is_fine_ && tick.in_stage > 0 ? finalists : climbers_.size());
  std::vector<View> views(active.size());
  std::ranges::transform(active, views.begin(), [&](std::size_t i) {
    return view_at(camera_of(climbers_[i]), is_fine_ ? fine_bin_ : coarse_bin_);
  });
  const Gradient gradient = adjoint_.run(views, {.camera = true});
  const std::vector<double>& losses = gradient.losses.of_views;
  if (!std::isfinite(gradient.losses.mean())) return gradient.losses.mean();
  leader_ = climbers_[active[std::ranges::min_element(losses) - losses.begin()]];
  for (std::size_t i = 0; i < active.size(); ++i) {
    Climber& climber = climbers_[active[i]];
    const double entropy = -losses[i];
    paths_[active[i]].push_back({views[i].camera.yaw, views[i].camera.pitch, entropy});
    if (is_fine_ && entropy > best_entropy_) std::tie(best_, best_entropy_) = std::pair(climber, entropy);
    for (std::size_t k = 0; k < climber.size(); ++k) climber[k].descend(gradient.cameras[i][k], tick);
  }
  return std::ranges::min(losses);
}

void ViewpointProblem::exchange(Archive& archive) {
  archive.exchange_fixed(climbers_);
  archive.exchange_fixed(paths_);
  archive.exchange(leader_);
  archive.exchange(best_);
  archive.exchange(best_entropy_);
  if (!archive.restores()) return;
  // Entropy grows with the image's size, and a checkpoint may come from a version that searched on larger images.
  constexpr double rounding = 1e-4;
  Archive::require(std::ranges::all_of(best_, &Variable::is_usable));
  const double entropy = searched_entropy(camera_of(best_));
  if (std::abs(entropy - best_entropy_) > rounding) best_entropy_ = entropy;
}

LoadedScene ViewpointProblem::result() {
  LoadedScene found = loaded_;
  Camera camera = camera_of(is_fine_ ? best_ : leader_);
  if (is_fine_ && entropy_of(camera) < entropy_of(orbit_)) camera = orbit_;
  const SpherePoint place = normalized({camera.yaw, camera.pitch});
  camera.yaw = place.yaw;
  camera.pitch = place.pitch;
  found.scene.camera = camera;
  found.scene.views.reset();
  return found;
}

}  // namespace diffdvr
