#include "optimize/recipes/volume.hpp"

#include <fmt/format.h>
#include <utility>

#include "core/error.hpp"
#include "device/mpi/rank_link.hpp"
#include "loss/references.hpp"
#include "optimize/recipes/densities.hpp"
#include "optimize/resample.hpp"

namespace diffdvr {
namespace {

std::int64_t longest_side(const Size3& size) { return std::max({size.x, size.y, size.z}); }

/// A pixel or two for each cell is all that a coarse grid can use.
std::vector<View> views_for(const Fit& fit, const Size3& size, int halvings) {
  std::vector<View> views;
  for (const View& view : fit.views) {
    const auto spare = static_cast<int>(std::max(view.columns(), view.rows()) / (1.5 * longest_side(size)));
    const int factor = std::clamp(std::min(spare, std::min(view.columns(), view.rows()) / ssim_side), 1, 1 << halvings);
    views.push_back(binned(fit.device, view, factor));
  }
  return views;
}

}  // namespace

VolumeRecipe::Level::Level(const VolumeRecipe& recipe, const Scene& start, const Plan& plan)
    : views(views_for(recipe.fit_, start.volume->size, plan.halvings)),
      renderer(recipe.fit_.device, start, Skipping::off),
      loss(renderer, recipe.fit_.objective),
      voxels(recipe.fit_, recipe.references_, start, views) {}

VolumeRecipe::VolumeRecipe(Fit fit)
    : fit_(std::move(fit)),
      form_(form_of(fit_.scene, fit_.settings)),
      references_(std::make_shared<ReferenceStatistics>(fit_)),
      room_(room_for_unknown(fit_.device)) {
  if (fit_.is_from_nothing()) plan_levels(form_ != Form::absorption);
  if (form_ == Form::density && !plans_.empty() && ranks_for(plans_.back()).size() > 1) {
    throw MachineError(
        R"(optimize.form: "density" cannot start from nothing in a volume that is too large for one rank; )"
        R"(use "color" or "absorption", set optimize.start to "scene", or lower volume.size)");
  }
  if (form_ == Form::density && !plans_.empty()) plans_.push_back({{"densities", 600, 0.02}, 0, false});
  if (plans_.empty()) plans_.push_back({{"refine", 300, 0.01}, 0, form_ == Form::color});
}

void VolumeRecipe::plan_levels(bool colors) {
  int halvings = 0;
  while (longest_side(coarser(fit_.scene.volume->size, halvings)) > (colors ? 24 : 40)) ++halvings;
  for (; halvings >= 0; --halvings) {
    const std::string name =
        fmt::format("{} {}", longest_side(coarser(fit_.scene.volume->size, halvings)), colors ? "colours" : "voxels");
    const int iterations = halvings > 0 ? 64 : !colors ? 380 : form_ == Form::color ? 300 : 150;
    plans_.push_back({{name, iterations, halvings > 0 ? 0.06 : 0.04, halvings > 0 ? 0.1 : 0}, halvings, colors});
  }
}

std::vector<Stage> VolumeRecipe::stages() const {
  std::vector<Stage> all(plans_.size());
  std::ranges::transform(plans_, all.begin(), &Plan::stage);
  return all;
}

Communicator VolumeRecipe::ranks_for(const Plan& plan) const {
  const auto voxels = static_cast<double>(product(coarser(fit_.scene.volume->size, plan.halvings)));
  return voxels * (plan.colors ? 4 : 1) * VolumeUnknown::bytes_per_value > room_ ? ranks_of(fit_.device)
                                                                                 : Communicator();
}

PlacedVolume VolumeRecipe::first_volume() const {
  const Plan& plan = plans_.front();
  const PlacedVolume& own = *fit_.scene.volume;
  if (!fit_.is_from_nothing()) {
    Scene start = fit_.scene;
    start.preshade = plan.colors;
    const auto floats = differentiable_scene(start, {"volume"}).volume;
    if (floats->part || ranks_for(plan).size() == 1) return *floats;
    const Split split(own.size.z, ranks_for(plan));
    return with_held_voxels(floats->regridded(own.size, floats->channels), split,
                            copy_of_planes(*floats, split.held()).voxels);
  }
  const Size3 size = coarser(own.size, plan.halvings);
  const auto haze = static_cast<float>(references_->signal / GridFrame(own.index_to_world, own.size).diameter);
  if (plan.colors) return uniform_volume(own, size, std::array{0.5F, 0.5F, 0.5F, haze}, ranks_for(plan));
  const double density = is_ramp(fit_.scene.transfer_function) ? density_bounds(fit_.scene).low : 0.5;
  return uniform_volume(own, size, std::array{static_cast<float>(density)}, ranks_for(plan));
}

PlacedVolume VolumeRecipe::next_volume(const Plan& plan) {
  if (!level_) return first_volume();
  const PlacedVolume last = std::exchange(level_, nullptr)->voxels.download();
  if (last.has_colors() && !plan.colors) return densities_for(fit_.device, fit_.scene, last);
  return resampled(last, coarser(fit_.scene.volume->size, plan.halvings), ranks_for(plan));
}

void VolumeRecipe::begin(std::size_t stage) {
  const Scene start = with_volume(fit_.scene, next_volume(plans_[stage]));
  level_ = std::make_unique<Level>(*this, start, plans_[stage]);
}

Scene VolumeRecipe::result() { return with_volume(fit_.scene, level_ ? level_->voxels.download() : first_volume()); }

}  // namespace diffdvr
