#include "optimize/transfer.hpp"

#include <fmt/format.h>

#include "optimize/view_batches.hpp"
#include "render/scene_gradient.hpp"

namespace diffdvr {
namespace {

using Type = TransferFunction::Type;
enum Column : std::uint8_t { absorption_column = 3, density_column = 4, width_column = 5 };

std::vector<int> texel_counts_up_to(int texels) {
  std::vector<int> counts{texels};
  while (counts.front() >= 24) counts.insert(counts.begin(), counts.front() / 2);
  return counts;
}

}  // namespace

TransferProblem::TransferProblem(Device& device, const LoadedScene& loaded, std::vector<View> views,
                                 const CheckedObjective& objective)
    : loaded_(differentiable_scene(loaded, {.transfer = true})),
      settings_(loaded.scene.optimize.value_or(OptimizeSettings())),
      views_(std::move(views)),
      weights_(objective.weights),
      renderer_(device, loaded_, Skipping::off),
      adjoint_(renderer_, objective),
      texel_counts_(texel_counts_up_to(settings_.texels.value_or(128))),
      form_(loaded_.transfer_function()) {
  require_box_in_sight(renderer_, views_);
  if (!from_nothing()) {
    start_from_scene();
    return;
  }
  // Grey haze, thin enough that every density has a say. An update changes absorption by a factor, as it spans decades.
  const double haze = std::log(1 / renderer_.grid_frame().diameter);
  const Variable channel{0.5, 0.2, 0, 1};
  form_ = {.type = Type::texture, .entries = {{}}};
  variables_ = {channel, channel, channel, {haze, 1, haze - 12, haze + 16}};
}

void TransferProblem::start_from_scene() {
  const std::vector<double> numbers = transfer_parameters(form_);
  const std::size_t columns = parameters_per_entry(form_.type);
  const Range& range = loaded_.volume->range;
  if (form_.type == Type::attenuation) {
    const double width = range.high - range.low, thin = 1 / (width * renderer_.grid_frame().diameter);
    variables_ = {{form_.scale, std::max(form_.scale, thin), 0, 1e30}, {form_.zero, width / 8}};
    return;
  }
  const double span = form_.units == TransferFunction::Units::data ? range.high - range.low : 1;
  double absorption = std::max(form_.entries.empty() ? form_.absorption : 0, 1 / renderer_.grid_frame().diameter);
  for (const TransferEntry& entry : form_.entries) absorption = std::max(absorption, entry.absorption);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t column = form_.type == Type::identity ? i * absorption_column : i % columns;
    if (column < absorption_column) variables_.push_back({numbers[i], 1, 0, std::max(numbers[i], 1.0)});
    if (column == absorption_column) variables_.push_back({numbers[i], (numbers[i] + absorption) / 2, 0, 1e30});
    if (column == density_column) variables_.push_back({numbers[i], span / 8});
    if (column == width_column)
      variables_.push_back({std::log(numbers[i]), 1, std::log(numbers[i]) - 10, std::log(numbers[i]) + 10});
  }
}

bool TransferProblem::is_logarithmic(std::size_t variable) const {
  return variable % parameters_per_entry(form_.type) == (from_nothing() ? absorption_column : width_column);
}

std::vector<Stage> TransferProblem::stages() const {
  if (!from_nothing()) return {{"refine", 300, 0.04}};
  std::vector<Stage> all(texel_counts_.size());
  std::ranges::transform(texel_counts_, all.begin(),
                         [](int count) { return Stage{fmt::format("{} texels", count), 25, 0.3, 0.3}; });
  all.back() = {all.back().name, 175, 0.2};
  return all;
}

void TransferProblem::begin(std::size_t stage) {
  if (from_nothing()) resample(texel_counts_[stage]);
}

void TransferProblem::resample(int texels) {
  const std::vector<Variable> coarse = std::exchange(variables_, {});
  const auto count = static_cast<double>(form_.entries.size());
  for (int texel = 0; texel < texels; ++texel) {
    const double place = std::clamp((texel + 0.5) / texels * count - 0.5, 0.0, count - 1);
    for (int channel = 0; channel < 4; ++channel) {
      Variable variable = coarse[4 * static_cast<std::size_t>(place) + channel];
      const double next = coarse[4 * static_cast<std::size_t>(std::ceil(place)) + channel].value;
      variable.value = std::lerp(variable.value, next, place - std::floor(place));
      variables_.push_back(variable);
    }
  }
  form_.entries.resize(texels);
}

TransferFunction TransferProblem::function() const {
  std::vector<double> numbers(variables_.size());
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = is_logarithmic(i) ? std::exp(variables_[i].value) : variables_[i].value;
  return with_parameters(form_, numbers);
}

/// Points that have crossed meet halfway.
void TransferProblem::keep_points_in_order() {
  const std::size_t count = form_.entries.size();
  const auto density = [&](std::size_t point) -> double& {
    return variables_[point * parameters_per_entry(Type::linear) + density_column].value;
  };
  std::vector<double> least_after(count);
  for (std::size_t i = count; i-- > 0;)
    least_after[i] = i + 1 < count ? std::min(density(i), least_after[i + 1]) : density(i);
  double greatest_before = density(0);
  for (std::size_t i = 0; i < count; ++i) {
    greatest_before = std::max(greatest_before, density(i));
    density(i) = (greatest_before + least_after[i]) / 2;
  }
}

double TransferProblem::update(const Tick& tick) {
  const TransferFunction now = function();
  renderer_.set_transfer_function(now);
  Gradient gradient = adjoint_.run(views_of_update(views_, settings_.batch.value_or(4), settings_.seed, tick.update),
                                   {.transfer = true});
  const double loss = gradient.losses.mean() + add_transfer_prior(weights_, now, gradient.transfer);
  if (!std::isfinite(loss)) return loss;

  // A faint pull towards their neighbours decides the texels that no image shows.
  std::vector<double> values(variables_.size());
  std::ranges::transform(variables_, values.begin(), &Variable::value);
  const Prior pull =
      transfer_prior({.smoothness = from_nothing() ? 1.0 : 0.0}, from_nothing() ? form_.entries.size() : 0);
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    double derivative = gradient.transfer[i] * (is_logarithmic(i) ? std::exp(values[i]) : 1);
    if (from_nothing())
      derivative +=
          0.01 * settings_.prior * std::abs(loss) * pull.derivative(values.data(), static_cast<std::int64_t>(i));
    variables_[i].descend(derivative, tick);
  }
  if (form_.type == Type::linear) keep_points_in_order();
  return loss;
}

/// The kernels rely on a valid function, so whatever a checkpoint holds is made one.
void TransferProblem::exchange(Archive& archive) {
  for (Variable& each : variables_) {
    for (double* number : {&each.value, &each.mean, &each.square}) archive.exchange(*number);
    if (!archive.restores()) continue;
    Archive::require(each.is_usable());
    each.value = each.bounded(each.value);
  }
  if (archive.restores() && form_.type == Type::linear) keep_points_in_order();
}

LoadedScene TransferProblem::result() {
  LoadedScene found = loaded_;
  found.scene.transfer_function = function();
  return found;
}

}  // namespace diffdvr
