#include "optimize/viewpoint.hpp"

#include "core/error.hpp"
#include "core/sphere.hpp"
#include "optimize/freedom.hpp"
#include "optimize/sweep.hpp"
#include "optimize/view_batches.hpp"

namespace diffdvr {
namespace {

constexpr int survey_views = 512, coarse_side = 128;
constexpr double start_separation = 18;  // degrees; twice the survey's spacing

}  // namespace

ViewpointProblem::ViewpointProblem(Device& device, const LoadedScene& loaded)
    : loaded_(loaded),
      orbit_(as_orbit(loaded.scene.camera)),
      renderer_(device, loaded),
      adjoint_(renderer_, entropy_objective(loaded.scene, std::array{camera_view(loaded.scene)})),
      coarse_bin_(std::max(1, std::min(loaded.scene.render.width, loaded.scene.render.height) / coarse_side)) {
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
  best_entropy_ = entropy_of(orbit_);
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

void ViewpointProblem::begin(std::size_t stage) { bin_ = stage == 0 ? coarse_bin_ : 1; }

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

double ViewpointProblem::entropy_of(const Camera& camera) {
  return entropies(adjoint_.pass(), std::array{view_at(camera, 1)})[0];
}

double ViewpointProblem::update(const Tick& tick) {
  std::vector<View> views(climbers_.size());
  std::ranges::transform(climbers_, views.begin(), [&](const Climber& each) { return view_at(camera_of(each), bin_); });
  const Gradient gradient = adjoint_.run(views, {.camera = true});
  if (!std::isfinite(gradient.losses.mean())) return gradient.losses.mean();
  leader_ = climbers_[std::ranges::min_element(gradient.losses.of_views) - gradient.losses.of_views.begin()];
  for (std::size_t i = 0; i < climbers_.size(); ++i) {
    const double entropy = -gradient.losses.of_views[i];
    paths_[i].push_back({views[i].camera.yaw, views[i].camera.pitch, entropy});
    if (bin_ == 1 && entropy > best_entropy_) std::tie(best_, best_entropy_) = std::pair(climbers_[i], entropy);
    for (std::size_t k = 0; k < climbers_[i].size(); ++k) climbers_[i][k].descend(gradient.cameras[i][k], tick);
  }
  return std::ranges::min(gradient.losses.of_views);
}

void ViewpointProblem::exchange(Archive& archive) {
  archive.exchange_fixed(climbers_);
  archive.exchange_fixed(paths_);
  archive.exchange(leader_);
  archive.exchange(best_);
  archive.exchange(best_entropy_);
}

LoadedScene ViewpointProblem::result() {
  LoadedScene found = loaded_;
  Camera camera = camera_of(bin_ == 1 ? best_ : leader_);
  const SpherePoint place = normalized({camera.yaw, camera.pitch});
  camera.yaw = place.yaw;
  camera.pitch = place.pitch;
  found.scene.camera = camera;
  found.scene.views.reset();
  return found;
}

}  // namespace diffdvr
