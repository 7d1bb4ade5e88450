#include "optimize/pose.hpp"

#include <fmt/core.h>

#include "optimize/freedom.hpp"
#include "optimize/view_batches.hpp"

namespace diffdvr {
namespace {

constexpr int coarsest_side = 20;

FreeMotions free_of(const Scene& scene) {
  const auto names = scene.optimize.value_or(OptimizeSettings()).free;
  return free_motions(names.value_or(std::vector{Freedom::rotation, Freedom::translation}));
}

std::vector<int> bins_for(std::span<const View> views) {
  int side = views.front().width;
  for (const View& view : views) side = std::min({side, view.columns(), view.rows()});
  std::vector<int> bins{1};
  while (side / (2 * bins.front()) >= coarsest_side) bins.insert(bins.begin(), 2 * bins.front());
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
  for (std::size_t i = 0; i < reaches.size(); ++i) variables_[i].reach = free_of(loaded.scene)[i] ? reaches[i] : 0;
}

std::vector<Stage> PoseProblem::stages() const {
  std::vector<Stage> all;
  double rate = 0.04;
  for (const int bin : bins_) {
    const int side = views_.front().columns() / bin;
    all.push_back(
        {fmt::format("{} pixels", side), side > 256 && bin != bins_.front() ? 30 : 70, rate, bin == 1 ? 0 : 0.1});
    rate /= 2.5;
  }
  if (bins_.size() < 3) all.push_back({"finish", 70, rate});
  return all;
}

void PoseProblem::begin(std::size_t stage) {
  level_ = views_;
  for (View& view : level_) view = binned(renderer_.device(), view, stage < bins_.size() ? bins_[stage] : 1);
  for (std::size_t i = 0; i < best_.size(); ++i) variables_[i].value = best_[i];
  least_loss_ = std::numeric_limits<double>::infinity();
}

PoseProblem::Numbers PoseProblem::numbers() const {
  Numbers values{};
  std::ranges::transform(variables_, values.begin(), &Variable::value);
  return values;
}

std::vector<View> PoseProblem::moved(std::vector<View> views, const Numbers& numbers) const {
  for (View& view : views) view.camera = motion_.move(numbers, view.camera);
  return views;
}

double PoseProblem::update(const Tick& tick) {
  const Numbers now = numbers();
  const Gradient gradient = adjoint_.run(moved(level_, now), {.camera = true});
  const double loss = gradient.losses.mean();
  if (!std::isfinite(loss)) return loss;
  if (loss < least_loss_) std::tie(best_, least_loss_) = std::pair(now, loss);
  for (std::size_t i = 0; i < now.size(); ++i) {
    double derivative = 0;
    for (std::size_t view = 0; view < level_.size(); ++view) {
      const auto frame = motion_.move(seeded(now, i), camera_frame(level_[view].camera));
      derivative += chain(gradient.rays[view], view_rays<Dual<double>>(level_[view], frame, renderer_.grid_frame()));
    }
    variables_[i].descend(derivative, tick);
  }
  return loss;
}

LoadedScene PoseProblem::result() {
  LoadedScene found = loaded_;
  found.scene.camera = motion_.move(best_, views_.front().camera);
  found.scene.render.width = views_.front().width;
  found.scene.render.height = views_.front().height;
  found.scene.views.reset();
  return found;
}

}  // namespace diffdvr
