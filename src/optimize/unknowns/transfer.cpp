#include "optimize/unknowns/transfer.hpp"

#include <utility>

#include "loss/priors.hpp"

namespace diffdvr {
namespace {

using Type = TransferFunction::Type;
enum Column : std::uint8_t { absorption_column = 3, density_column = 4, width_column = 5 };

double diameter_of(const Scene& scene) { return GridFrame(scene.volume->index_to_world, scene.volume->size).diameter; }

std::vector<Variable> variables_of(const Scene& scene) {
  const TransferFunction& function = scene.transfer_function;
  const double width = scene.volume->range.high - scene.volume->range.low, diameter = diameter_of(scene);
  if (function.type == Type::attenuation)
    return {{function.scale, std::max(function.scale, 1 / (width * diameter)), 0, 1e30}, {function.zero, width / 8}};
  const double span = function.units == TransferFunction::Units::data ? width : 1;
  double absorption = std::max(function.entries.empty() ? function.absorption : 0, 1 / diameter);
  for (const TransferEntry& entry : function.entries) absorption = std::max(absorption, entry.absorption);
  std::vector<Variable> variables;
  for (const double number : transfer_parameters(function)) {
    const std::size_t i = variables.size();
    const std::size_t column =
        function.type == Type::identity ? i * absorption_column : i % parameters_per_entry(function.type);
    if (column < absorption_column) variables.push_back({number, 1, 0, std::max(number, 1.0)});
    if (column == absorption_column) variables.push_back({number, (number + absorption) / 2, 0, 1e30});
    if (column == density_column) variables.push_back({number, span / 8});
    if (column == width_column)
      variables.push_back({std::log(number), 1, std::log(number) - 10, std::log(number) + 10});
  }
  return variables;
}

}  // namespace

TransferUnknown::TransferUnknown(const Scene& scene, const Objective& weights)
    : form_(scene.transfer_function), weights_(weights), variables_(variables_of(scene)) {}

TransferUnknown::TransferUnknown(const Scene& scene, const Objective& weights, double pull)
    : form_{.type = Type::texture, .entries = {{}}}, weights_(weights), pull_(pull) {
  // Thin enough that every density gets a gradient. An update changes absorption by a factor, as it spans decades.
  const double haze = std::log(1 / diameter_of(scene));
  const Variable channel{0.5, 0.2, 0, 1};
  variables_ = {channel, channel, channel, {haze, 1, haze - 12, haze + 16}};
}

bool TransferUnknown::is_logarithmic(std::size_t variable) const {
  return variable % parameters_per_entry(form_.type) == (pull_ ? absorption_column : width_column);
}

void TransferUnknown::resample(int texels) {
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

Block TransferUnknown::block() const {
  const int columns = parameters_per_entry(form_.type);
  Block values{{std::ssize(variables_) / columns, columns}};
  for (std::size_t i = 0; i < variables_.size(); ++i)
    values.numbers.push_back(is_logarithmic(i) ? std::exp(variables_[i].value) : variables_[i].value);
  return values;
}

/// Points that have crossed meet halfway.
void TransferUnknown::keep_points_in_order() {
  if (form_.type != Type::linear) return;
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

double TransferUnknown::add_prior(Block& gradient) {
  return diffdvr::add_prior(weights_, name(), block(), gradient.numbers);
}

void TransferUnknown::descend(const Update& /*update*/, const Gradients& gradients, double loss, const Tick& tick) {
  const Block& gradient = gradients.blocks.at(name());
  std::vector<double> values(variables_.size());
  std::ranges::transform(variables_, values.begin(), &Variable::value);
  // A faint pull towards their neighbours decides the texels that no image shows.
  const Prior smoothness = prior_over({.smoothness = 1}, gradient.shape);
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    double derivative = gradient.numbers[i] * (is_logarithmic(i) ? std::exp(values[i]) : 1);
    if (pull_)
      derivative += 0.01 * *pull_ * std::abs(loss) * smoothness.derivative(values.data(), static_cast<std::int64_t>(i));
    variables_[i].descend(derivative, tick);
  }
  keep_points_in_order();
}

void TransferUnknown::exchange(Archive& archive) {
  for (Variable& each : variables_) each.exchange(archive);
  if (archive.restores()) keep_points_in_order();
}

void TransferUnknown::write_to(Scene& scene, std::span<View> /*views*/) const {
  scene.transfer_function = with_parameters(form_, block().numbers);
}

}  // namespace diffdvr
