#include "optimize/recipes/pose.hpp"

#include <fmt/format.h>
#include <numeric>

#include "loss/references.hpp"

namespace diffdvr {
namespace {

using Candidate = PoseCandidates::Candidate;

constexpr int coarsest_side = 24;

std::vector<int> bins_for(std::span<const View> views) {
  std::vector<int> bins = halvings(views, coarsest_side);
  bins.insert(bins.begin(), bins.front());
  bins.resize(std::max<std::size_t>(bins.size(), 4), 1);
  return bins;
}

}  // namespace

void PoseCandidates::apply(Update& update) const {
  for (const Candidate& candidate : all) {
    for (const View& view : views)
      update.views.emplace_back(view).camera = rig.motion().move(values_of(candidate.variables), view.camera);
  }
}

void PoseCandidates::descend(const Update& /*update*/, const Gradients& gradients, double /*loss*/, const Tick& tick) {
  std::span<const ViewRaysGradient> d_rays = gradients.view_rays;
  for (Candidate& candidate : all) {
    const Numbers now = values_of(candidate.variables);
    for (std::size_t i = only_shifts ? 3 : 0; i < now.size(); ++i)
      candidate.variables[i].descend(rig.derivative(now, i, views, d_rays), tick);
    d_rays = d_rays.subspan(views.size());
  }
}

void PoseCandidates::write_to(Scene& scene, std::span<View> moved) const {
  for (View& view : moved) view.camera = rig.motion().move(best(), view.camera);
  scene.camera = moved.front().camera;
  scene.render.width = moved.front().width;
  scene.render.height = moved.front().height;
}

PoseRecipe::PoseRecipe(Fit fit)
    : fit_(std::move(fit)),
      renderer_(fit_.device, fit_.scene),
      loss_(renderer_, fit_.objective),
      bins_(bins_for(fit_.views)),
      candidates_(fit_, renderer_.box()) {
  require_something_in_sight(renderer_, fit_.views);
}

std::vector<Stage> PoseRecipe::stages() const {
  std::vector<Stage> all{{"shift", 40, 0.04, 0.1}};
  double rate = 0.04;
  for (const int bin : std::span(bins_).subspan(1)) {
    const int side = fit_.views.front().columns() / bin;
    all.push_back({fmt::format("{} pixels", side), side > 256 && all.size() > 2 ? 40 : 70, rate, 0.1});
    rate /= 2.2;
  }
  all.back().last_share = 0;
  return all;
}

void PoseRecipe::begin(std::size_t stage) {
  candidates_.only_shifts = stage == 0;
  candidates_.views = fit_.views;
  for (View& view : candidates_.views) view = binned(fit_.device, view, bins_[stage]);
  std::vector<Candidate>& all = candidates_.all;
  std::ranges::stable_sort(all, {}, &Candidate::min_loss);
  if (stage == 1) add_turned_candidates();
  if (stage > 1) all.resize(std::min<std::size_t>(all.size(), stage == 2 ? 3 : 1));
  for (Candidate& candidate : all) {
    for (std::size_t i = 0; i < candidate.best.size(); ++i) candidate.variables[i].value = candidate.best[i];
    candidate.min_loss = std::numeric_limits<double>::infinity();
  }
}

void PoseRecipe::add_turned_candidates() {
  std::vector<Candidate>& all = candidates_.all;
  const Candidate shifted = all.front();
  all.push_back({shifted.variables});  // as the scene has it
  for (int axis = 0; axis < 3; ++axis) {
    for (const double turn : {-15 * radians_per_degree, 15 * radians_per_degree}) {
      if (shifted.variables[axis].scale > 0) all.emplace_back(shifted).best[axis] = turn;
    }
  }
}

double PoseRecipe::observe(const Update& /*update*/, const Losses& losses) {
  const auto views = std::ssize(fit_.views);
  double least = std::numeric_limits<double>::infinity();
  auto first = losses.of_views.begin();
  for (Candidate& candidate : candidates_.all) {
    const double loss = std::accumulate(first, first + views, 0.0) / static_cast<double>(views);
    if (loss < candidate.min_loss)
      std::tie(candidate.best, candidate.min_loss) = std::pair(values_of(candidate.variables), loss);
    least = std::min(least, loss);
    first += views;
  }
  return least;
}

std::vector<View> PoseRecipe::moved_views() const {
  Scene unused = fit_.scene;
  std::vector<View> views = fit_.views;
  candidates_.write_to(unused, views);
  return views;
}

Scene PoseRecipe::result() {
  Scene found = fit_.scene;
  View first = fit_.views.front();
  candidates_.write_to(found, {&first, 1});
  return found;
}

}  // namespace diffdvr
