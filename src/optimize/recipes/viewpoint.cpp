#include "optimize/recipes/viewpoint.hpp"

#include <numeric>

#include "core/sphere.hpp"
#include "loss/entropy.hpp"
#include "loss/references.hpp"
#include "optimize/unknowns/cameras.hpp"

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
Scene at_search_step(Scene scene) {
  constexpr double samples = 400;
  const GridFrame grid(scene.volume->index_to_world, scene.volume->size);
  double& step = scene.render.step;
  step = std::max(step, std::min(grid.diameter / grid.spacing / samples, 1.0));
  return scene;
}

}  // namespace

void OrbitCandidates::apply(Update& update) const {
  Block& block = update.parameters[name()] = {{std::ssize(update.rows), std::tuple_size_v<Orbit>}};
  for (const std::size_t row : update.rows) std::ranges::copy(values_of(all[row]), std::back_inserter(block.numbers));
}

void OrbitCandidates::descend(const Update& update, const Gradients& gradients, double /*loss*/, const Tick& tick) {
  auto derivative = gradients.blocks.at(name()).numbers.begin();
  for (const std::size_t row : update.rows) {
    for (Variable& variable : all[row]) variable.descend(*derivative++, tick);
  }
}

ViewpointRecipe::ViewpointRecipe(Fit fit)
    : fit_(std::move(fit)),
      start_(as_orbit(fit_.scene.camera)),
      renderer_(fit_.device, at_search_step(fit_.scene)),
      loss_(renderer_, fit_.objective),
      coarse_bin_(bin_for(fit_.scene.render, coarse_side)),
      fine_bin_(bin_for(fit_.scene.render, fine_side)),
      leader_(orbit_from(start_)),
      best_(leader_) {
  make_survey();
  candidates_.all = {leader_};
  best_entropy_ = searched_entropy(start_);
  if (fit_.is_from_nothing()) choose_starts(fit_.settings.starts.value_or(8));
  paths_.resize(candidates_.all.size());
}

void ViewpointRecipe::make_survey() {
  std::vector<View> views = views_from(fit_.scene, fibonacci_cameras(start_, survey_views));
  require_something_in_sight(renderer_, views);
  for (View& view : views) view = binned(fit_.device, view, coarse_bin_);
  const std::vector<double> found = entropies(loss_, views);
  for (std::size_t i = 0; i < views.size(); ++i)
    survey_.push_back({views[i].camera.yaw, views[i].camera.pitch, found[i]});
}

ViewpointRecipe::Orbit ViewpointRecipe::orbit_from(const Camera& camera) const {
  const FreeMotions free = free_motions(fit_.settings.free.value_or(std::vector{Freedom::yaw, Freedom::pitch}));
  const double length = renderer_.box().diameter / 2 * radians_per_degree, shift = free[3] || free[4] ? length : 0;
  const std::array<double, 7> scales{free[0] ? 1.0 : 0, free[1] ? 1.0 : 0, free[5] ? length : 0, shift, shift, shift,
                                     free[2] ? 1.0 : 0};
  const CameraParameters<double> numbers = camera_parameters(camera), own = camera_parameters(start_);
  Orbit orbit;
  for (std::size_t i = 0; i < orbit.size(); ++i) orbit[i] = {scales[i] == 0 ? own[i] : numbers[i], scales[i]};
  orbit[2].lower = std::min(length, own[2]);
  return orbit;
}

/// The best places of the survey that lie apart.
void ViewpointRecipe::choose_starts(int count) {
  std::vector<Place> ranked = survey_, taken;
  std::ranges::stable_sort(ranked, std::greater(), &Place::entropy);
  candidates_.all.clear();
  for (const Place& place : ranked) {
    const auto is_near = [&](const Place& other) {
      return dot(direction_at(place.yaw, place.pitch), direction_at(other.yaw, other.pitch)) >
             std::cos(start_separation * radians_per_degree);
    };
    if (std::ssize(taken) == count || std::ranges::any_of(taken, is_near)) continue;
    taken.push_back(place);
    Camera camera = start_;
    camera.yaw = place.yaw;
    camera.pitch = place.pitch;
    candidates_.all.push_back(orbit_from(camera));
  }
}

Camera ViewpointRecipe::camera_of(const Orbit& orbit) const {
  Camera camera = start_;
  camera.yaw = orbit[0].value;
  camera.pitch = orbit[1].value;
  camera.distance = orbit[2].value;
  camera.center = Vec3d{orbit[3].value, orbit[4].value, orbit[5].value};
  camera.roll = orbit[6].value;
  return camera;
}

View ViewpointRecipe::view_at(const Camera& camera, int bin) const {
  return binned(fit_.device, {camera, fit_.scene.render.width, fit_.scene.render.height}, bin);
}

double ViewpointRecipe::searched_entropy(const Camera& camera) {
  return entropies(loss_, std::array{view_at(camera, fine_bin_)})[0];
}

double ViewpointRecipe::entropy_of(const Camera& camera) {
  if (!finer_renderer_ && renderer_.scene().render.step != fit_.scene.render.step)
    finer_renderer_.emplace(fit_.device, fit_.scene);
  Loss loss(finer_renderer_ ? *finer_renderer_ : renderer_, fit_.objective);
  return entropies(loss, std::array{view_at(camera, 1)})[0];
}

/// All candidates are judged once on the larger images. Those that stood highest in the last update go on there.
Update ViewpointRecipe::update_at(const Tick& tick) {
  std::vector<std::size_t> rows(paths_.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, std::greater(), [&](std::size_t i) {
    return std::pair(paths_[i].size(), paths_[i].empty() ? 0 : paths_[i].back().entropy);
  });
  if (is_fine_ && tick.in_stage > 0) rows.resize(std::min(finalists, rows.size()));
  std::ranges::sort(rows);
  return {std::vector(rows.size(), view_at(start_, is_fine_ ? fine_bin_ : coarse_bin_)), rows};
}

double ViewpointRecipe::observe(const Update& update, const Losses& losses) {
  const auto least = std::ranges::min_element(losses.of_views);
  leader_ = candidates_.all[update.rows[least - losses.of_views.begin()]];
  if (is_fine_ && -*least > best_entropy_) std::tie(best_, best_entropy_) = std::pair(leader_, -*least);
  for (std::size_t i = 0; i < update.rows.size(); ++i) {
    const Orbit& orbit = candidates_.all[update.rows[i]];
    paths_[update.rows[i]].push_back({orbit[0].value, orbit[1].value, -losses.of_views[i]});
  }
  return *least;
}

void ViewpointRecipe::exchange(Archive& archive) {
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

Scene ViewpointRecipe::result() {
  Scene found = fit_.scene;
  Camera& camera = found.camera = camera_of(is_fine_ ? best_ : leader_);
  if (is_fine_ && entropy_of(camera) < entropy_of(start_)) camera = start_;
  const SpherePoint place = normalized({camera.yaw, camera.pitch});
  camera.yaw = place.yaw;
  camera.pitch = place.pitch;
  return found;
}

}  // namespace diffdvr
