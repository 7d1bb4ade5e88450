#include "optimize/pose.hpp"

#include <fmt/format.h>

#include <numeric>

#include "optimize/freedom.hpp"
#include "optimize/view_batches.hpp"

namespace diffdvr {
namespace {

constexpr int coarsest_side = 24;

FreeMotions free_of(const Scene& scene) {
  const auto names = scene.optimize.value_or(OptimizeSettings()).free;
  return free_motions(names.value_or(std::vector{Freedom::rotation, Freedom::translation}));
}

std::vector<int> bins_for(std::span<const View> views) {
  int side = views.front().width;
  for (const View& view : views) side = std::min({side, view.columns(), view.rows()});
  std::vector<int> bins{1};
  while (side / (2 * bins.front()) >= coarsest_side) bins.insert(bins.begin(), 2 * bins.front());
  bins.insert(bins.begin(), bins.front());
  bins.resize(std::max<std::size_t>(bins.size(), 4), 1);
  return bins;
}

}  // namespace

PoseProblem::PoseProblem(Device& device, const LoadedScene& loaded, std::vector<View> views,
                         const CheckedObjective& objective)
    : loaded_(loaded),
      views_(std::move(views)),
      renderer_(device, loaded),
      adjoint_(renderer_, objective),
      bins_(bins_for(views_)),
      motion_(views_.front().camera, renderer_.grid_frame().center,
              std::ranges::count(free_of(loaded.scene), false) == 0) {
  require_something_in_sight(renderer_, views_);
  // A unit of each moves the volume's rim across the image by about as much.
  const double radius = renderer_.grid_frame().diameter / 3;
  const double distance = norm(camera_frame(views_.front().camera).eye - renderer_.grid_frame().center);
  const double depth = views_.size() > 1                     ? radius
                       : lens_of(views_.front()).is_parallel ? 0
                                                             : std::max(distance, radius);
  const Numbers reaches{1, 1, 1, radius, radius, depth};
  for (std::size_t i = 0; i < reaches.size(); ++i)
    candidates_[0].variables[i].reach = free_of(loaded.scene)[i] ? reaches[i] : 0;
}

std::vector<Stage> PoseProblem::stages() const {
  std::vector<Stage> all{{"shift", 40, 0.04, 0.1}};
  double rate = 0.04;
  for (const int bin : std::span(bins_).subspan(1)) {
    const int side = views_.front().columns() / bin;
    all.push_back({fmt::format("{} pixels", side), side > 256 && all.size() > 2 ? 40 : 70, rate, 0.1});
    rate /= 2.2;
  }
  all.back().last_share = 0;
  return all;
}

void PoseProblem::begin(std::size_t stage) {
  stage_ = stage;
  level_ = views_;
  for (View& view : level_) view = binned(renderer_.device(), view, bins_[stage]);
  std::ranges::stable_sort(candidates_, {}, &Candidate::least_loss);
  if (stage == 1) add_turned_candidates();
  if (stage > 1) candidates_.resize(std::min<std::size_t>(candidates_.size(), stage == 2 ? 3 : 1));
  for (Candidate& candidate : candidates_) {
    for (std::size_t i = 0; i < candidate.best.size(); ++i) candidate.variables[i].value = candidate.best[i];
    candidate.least_loss = std::numeric_limits<double>::infinity();
  }
}

void PoseProblem::add_turned_candidates() {
  const Candidate shifted = candidates_.front();
  candidates_.push_back({shifted.variables});  // as the scene has it
  for (int axis = 0; axis < 3; ++axis) {
    for (const double turn : {-15 * radians_per_degree, 15 * radians_per_degree}) {
      if (shifted.variables[axis].reach > 0) candidates_.emplace_back(shifted).best[axis] = turn;
    }
  }
}

PoseProblem::Numbers PoseProblem::Candidate::numbers() const {
  Numbers values{};
  std::ranges::transform(variables, values.begin(), &Variable::value);
  return values;
}

std::vector<View> PoseProblem::moved(std::vector<View> views, const Numbers& numbers) const {
  for (View& view : views) view.camera = motion_.move(numbers, view.camera);
  return views;
}

void PoseProblem::descend(Candidate& candidate, std::span<const ByViewRays> by_rays, const Tick& tick) const {
  const Numbers now = candidate.numbers();
  for (std::size_t i = stage_ == 0 ? 3 : 0; i < now.size(); ++i) {
    double derivative = 0;
    for (std::size_t view = 0; view < level_.size(); ++view) {
      const auto frame = motion_.move(seeded(now, i), camera_frame(level_[view].camera));
      derivative += chain(by_rays[view], view_rays<Dual<double>>(level_[view], frame, renderer_.grid_frame()));
    }
    candidate.variables[i].descend(derivative, tick);
  }
}

double PoseProblem::update(const Tick& tick) {
  std::vector<View> views;
  for (const Candidate& candidate : candidates_)
    std::ranges::copy(moved(level_, candidate.numbers()), std::back_inserter(views));
  const Gradient gradient = adjoint_.run(views, {.camera = true});
  if (!std::isfinite(gradient.losses.mean())) return gradient.losses.mean();

  double least = std::numeric_limits<double>::infinity();
  std::size_t first = 0;
  for (Candidate& candidate : candidates_) {
    const auto losses = std::span(gradient.losses.of_views).subspan(first, level_.size());
    const double loss = std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size());
    if (loss < candidate.least_loss)
      std::tie(candidate.best, candidate.least_loss) = std::pair(candidate.numbers(), loss);
    descend(candidate, std::span(gradient.rays).subspan(first, level_.size()), tick);
    least = std::min(least, loss);
    first += level_.size();
  }
  return least;
}

void PoseProblem::exchange(Archive& archive) { archive.exchange_fixed(candidates_); }

LoadedScene PoseProblem::result() {
  LoadedScene found = loaded_;
  found.scene.camera = motion_.move(leader().best, views_.front().camera);
  found.scene.render.width = views_.front().width;
  found.scene.render.height = views_.front().height;
  if (found.scene.reference && !found.scene.reference->image) found.scene.reference.reset();  // it is of other cameras
  found.scene.views.reset();
  return found;
}

}  // namespace diffdvr
