#include "optimize/volume.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "optimize/densities.hpp"
#include "optimize/resample.hpp"
#include "optimize/view_batches.hpp"
#include "render/scene_gradient.hpp"

namespace diffdvr {
namespace {

using Type = TransferFunction::Type;

bool is_ramp(const TransferFunction& function) {
  return function.type == Type::identity || function.type == Type::attenuation;
}

Range density_bounds(const LoadedScene& loaded) {
  if (loaded.transfer_function().type != Type::attenuation) return {0, 1};
  const Range& range = loaded.volume->range;
  return {(loaded.transfer_function().zero - range.low) / (range.high - range.low), 1e30};
}

std::int64_t longest_side(const Size3& size) { return std::max({size.x, size.y, size.z}); }

/// The standard deviation of its pixels' noise, from the median of a second difference that planes and edges along the
/// axes leave at zero.
double noise_of(const Image& image) {
  std::vector<float> bends;
  for (int row = 1; row + 1 < image.height; ++row) {
    for (int column = 1; column + 1 < image.width; ++column) {
      const auto along = [&](int y) {
        return image.at(column - 1, y)[1] - 2 * image.at(column, y)[1] + image.at(column + 1, y)[1];
      };
      if (const float bend = along(row - 1) - 2 * along(row) + along(row + 1); std::isfinite(bend))
        bends.push_back(std::abs(bend));
    }
  }
  if (bends.empty()) return 0;
  const auto median = bends.begin() + std::ssize(bends) / 2;
  std::ranges::nth_element(bends, median);
  return *median / (6 * 0.6745);  // the filter's gain, and a normal distribution's median size
}

}  // namespace

Form form_of(const LoadedScene& loaded) {
  const bool has_colors = loaded.volume->channels == 4;
  const auto asked = loaded.scene.optimize.value_or(OptimizeSettings()).form;
  if (has_colors && asked.value_or(Form::color) != Form::color) {
    throw InputError(R"({}: optimize.form: the volume is pre-shaded, so its form can only be "color")",
                     loaded.scene.path.string());
  }
  if (asked) return *asked;
  if (has_colors || loaded.scene.volume.preshade) return Form::color;
  const TransferFunction& function = loaded.transfer_function();
  const RenderSettings& render = loaded.scene.render;
  const bool colors_vary =
      !is_xray(render.mode) && (render.shading.is_on || (function.type == Type::identity && function.color > 0));
  return is_ramp(function) && !colors_vary ? Form::absorption : Form::density;
}

void require_room(Device& device, const LoadedScene& loaded) {
  const Size3& size = loaded.volume->size;
  const double bytes =
      static_cast<double>(product(size)) * (form_of(loaded) == Form::absorption ? 1 : 4) * VolumeLevel::bytes_a_value;
  if (const double free = device.free_bytes(); bytes > free) {
    throw MachineError(
        "{}: reconstructing {} x {} x {} voxels needs {} on the {}, and {} is free; lower volume.size, or "
        "raise volume.downsample or the projections' bin",
        loaded.scene.path.string(), size.x, size.y, size.z, format_bytes(bytes),
        device.traits().kind == "cpu" ? "CPU" : "GPU", format_bytes(free));
  }
}

VolumeProblem::VolumeProblem(Device& device, const LoadedScene& loaded, std::vector<View> views,
                             const CheckedObjective& objective)
    : device_(device),
      loaded_(loaded),
      settings_(loaded.scene.optimize.value_or(OptimizeSettings())),
      form_(form_of(loaded)),
      objective_(objective),
      views_(std::move(views)),
      density_bounds_(density_bounds(loaded)) {
  Renderer empty(device, scene_with(uniform_volume(*loaded.volume, {2, 2, 2}, std::array<float, 4>{})), Skipping::off);
  require_box_in_sight(empty, views_);
  const Losses losses = LossPass(empty, objective).measure(views_);
  empty_loss_ = std::abs(losses.mean());
  signal_ = std::pow(10, -losses.psnr() / 20);
  for (const View& view : views_of_update(views_, 3, 0, 0))
    noise_ = std::max(noise_, noise_of(reference_image(device, view)));
  if (empty_loss_ == 0)
    throw InputError("{}: the reference images are empty, so there is nothing to reconstruct",
                     loaded.scene.path.string());

  if (settings_.start == OptimizeSettings::Start::nothing) plan_levels(form_ != Form::absorption);
  if (form_ == Form::density && !plans_.empty()) plans_.push_back({{"densities", 600, 0.02}, 0, false});
  if (plans_.empty()) plans_.push_back({{"refine", 300, 0.01}, 0, form_ == Form::color});
}

void VolumeProblem::plan_levels(bool colors) {
  int halvings = 0;
  while (longest_side(coarser(loaded_.volume->size, halvings)) > (colors ? 24 : 40)) ++halvings;
  for (; halvings >= 0; --halvings) {
    const std::string name =
        fmt::format("{} {}", longest_side(coarser(loaded_.volume->size, halvings)), colors ? "colours" : "voxels");
    const int iterations = halvings > 0 ? 64 : !colors ? 380 : form_ == Form::color ? 300 : 150;
    plans_.push_back({{name, iterations, halvings > 0 ? 0.06 : 0.04, halvings > 0 ? 0.1 : 0}, halvings, colors});
  }
}

std::vector<Stage> VolumeProblem::stages() const {
  std::vector<Stage> all(plans_.size());
  std::ranges::transform(plans_, all.begin(), &Plan::stage);
  return all;
}

LoadedScene VolumeProblem::scene_with(PlacedVolume volume) const {
  Scene scene = loaded_.scene;
  scene.volume.preshade = false;
  if (volume.channels == 4) {
    scene.transfer_function = {.type = Type::preshaded};
    scene.render.shading = {};  // the colours take on the light that the images show
  }
  return {scene, std::make_shared<const PlacedVolume>(std::move(volume))};
}

double VolumeProblem::absorption_per_value(bool colors) const {
  const TransferFunction& function = loaded_.transfer_function();
  if (colors) return 1;
  const Range& range = loaded_.volume->range;
  return function.type == Type::identity ? function.absorption : function.scale * (range.high - range.low);
}

PlacedVolume VolumeProblem::first_volume() const {
  const Plan& plan = plans_.front();
  const PlacedVolume& own = *loaded_.volume;
  if (settings_.start == OptimizeSettings::Start::scene) {
    LoadedScene start = loaded_;
    start.scene.volume.preshade = plan.colors;
    return *differentiable_scene(start, {.volume = true}).volume;
  }
  const Size3 size = coarser(own.size, plan.halvings);
  const auto haze = static_cast<float>(signal_ / GridFrame(own.index_to_world, own.size).diameter);
  if (plan.colors) return uniform_volume(own, size, std::array{0.5F, 0.5F, 0.5F, haze});
  return uniform_volume(
      own, size, std::array{is_ramp(loaded_.transfer_function()) ? static_cast<float>(density_bounds_.low) : 0.5F});
}

PlacedVolume VolumeProblem::next_volume(const Plan& plan) {
  if (!level_) return first_volume();
  const PlacedVolume last = std::exchange(level_, nullptr)->download();
  if (last.channels == 4 && !plan.colors) return densities_for(device_, loaded_, last);
  return resampled(last, coarser(loaded_.volume->size, plan.halvings));
}

void VolumeProblem::begin(std::size_t stage) {
  const Plan& plan = plans_[stage];
  const LoadedScene start = scene_with(next_volume(plan));
  const PlacedVolume& volume = *start.volume;

  magnitude_ = 1;
  if (plan.colors || is_ramp(loaded_.transfer_function())) {
    // Until the volume shows what its values are like, the images' strength must tell.
    const double guess =
        10 * signal_ / GridFrame(volume.index_to_world, volume.size).diameter / absorption_per_value(plan.colors);
    const Range bounds = plan.colors ? Range{0, 1e30} : density_bounds_;
    magnitude_ = std::min(std::max(guess, high_value(volume) - bounds.low), bounds.high - bounds.low);
  }

  // A pixel or two for each cell is all that a coarse grid can use.
  level_views_.clear();
  for (const View& view : views_) {
    const auto spare = static_cast<int>(std::max(view.columns(), view.rows()) / (1.5 * longest_side(volume.size)));
    const int factor =
        std::clamp(std::min(spare, std::min(view.columns(), view.rows()) / ssim_side), 1, 1 << plan.halvings);
    level_views_.push_back(binned(device_, view, factor));
  }
  // The fewer rays there are for each voxel, and the noisier they are, the more the prior must decide.
  const auto rays = [](const std::vector<View>& views) {
    return std::accumulate(views.begin(), views.end(), 0.0,
                           [](double sum, const View& view) { return sum + static_cast<double>(view.area()); });
  };
  const auto voxels = static_cast<double>(product(volume.size));
  strength_ =
      settings_.prior * empty_loss_ *
      (0.002 * std::sqrt(voxels / rays(level_views_)) + 30 * std::pow(noise_ / signal_, 2) * voxels / rays(views_));
  level_ = std::make_unique<VolumeLevel>(device_, start, objective_);
}

/// `strength` is that of the total variation, for values that span 1.
ValueRule VolumeProblem::rule(double reach, const Range& bounds, double strength) const {
  Prior prior = volume_prior(objective_.weights, *level_->start().volume);
  if (!objective_.has_prior()) {
    prior.total_variation = static_cast<float>(strength / reach);
    prior.softness = static_cast<float>(0.06 * reach);
  }
  return {prior, static_cast<float>(static_cast<double>(prior.count()) * reach / empty_loss_),
          static_cast<float>(reach), static_cast<float>(bounds.low), static_cast<float>(bounds.high)};
}

double VolumeProblem::update(const Tick& tick) {
  const PlacedVolume& volume = *level_->start().volume;
  const double loss =
      level_->differentiate(views_of_update(level_views_, settings_.batch.value_or(4), settings_.seed, tick.update));
  if (!std::isfinite(loss)) return loss;
  const bool colors = volume.channels == 4;
  const double strength = strength_ * (colors ? 0.1 : form_ == Form::density ? 0.3 : 1);
  const ValueRule values = rule(magnitude_ * (colors ? 2 : 1), colors ? Range{0, 1e30} : density_bounds_, strength);
  const double total = objective_.has_prior() ? loss + level_->prior_value(values.prior) : loss;
  level_->step(rule(2, {0, 1}, strength), values, Adam<float>::at(tick.in_stage, tick.rate, 0.9, 0.99));
  return total;
}

void VolumeProblem::exchange(Archive& archive) {
  for (double* number : {&empty_loss_, &signal_, &noise_, &magnitude_, &strength_}) archive.exchange(*number);
  level_->exchange(archive);
}

LoadedScene VolumeProblem::result() { return scene_with(level_ ? level_->download() : first_volume()); }

}  // namespace diffdvr
