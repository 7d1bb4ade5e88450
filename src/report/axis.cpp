#include "report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace diffdvr {
namespace {

/// Between this and its inverse, an axis can be widened and divided without overflow.
constexpr double largest = 1e300;
/// What rounding may take from a count of steps.
constexpr double slack = 1e-6;

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-12)); }

Range with_extent(Range range) {
  range = {std::clamp(range.low, -largest, largest), std::clamp(range.high, -largest, largest)};
  const double magnitude = std::max(std::abs(range.low), std::abs(range.high));
  if (magnitude < 1 / largest) return {0, 1};
  if (std::abs(range.high - range.low) > 1e-9 * magnitude) return range;
  return {range.low - magnitude / 10, range.high + magnitude / 10};
}

/// 1, 2 or 5 times a power of ten.
double round_step(const Range& range, int max_ticks) {
  const double least = std::abs(range.high - range.low) / max_ticks;
  const double power = std::pow(10.0, exponent_of(least));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= least * (1 - slack)) return digit * power;
  }
  return 10 * power;
}

/// With the digits down to that of `step`: 0.25, or 2.5e-7.
std::string label(double value, double step, bool scientific) {
  if (value == 0) return "0";
  if (!scientific) return fmt::format("{:.{}f}", value, std::max(0, -exponent_of(step)));
  const int exponent = exponent_of(value);
  return fmt::format("{:.{}f}e{}", value / std::pow(10.0, exponent), exponent - exponent_of(step), exponent);
}

bool needs_exponent(double value) { return exponent_of(value) < -4 || exponent_of(value) > 6; }

std::vector<AxisTick> even_ticks(const Range& range, double step) {
  const auto [low, high] = std::minmax(range.low, range.high);
  const bool scientific = needs_exponent(std::max(std::abs(low), std::abs(high)));
  std::vector<AxisTick> ticks;
  for (auto i = static_cast<std::int64_t>(std::ceil(low / step - slack)); i <= high / step + slack; ++i) {
    ticks.push_back({i * step, label(i * step, step, scientific)});
  }
  return ticks;
}

/// Each of the digits times every `stride`th power of ten.
std::vector<AxisTick> decade_ticks(const Range& range, const std::vector<double>& digits, int stride) {
  const bool scientific = needs_exponent(range.low) || needs_exponent(range.high);
  std::vector<AxisTick> ticks;
  for (int exponent = exponent_of(range.low); exponent <= exponent_of(range.high); ++exponent) {
    if (exponent % stride != 0) continue;
    for (const double digit : digits) {
      const double value = digit * std::pow(10.0, exponent);
      if (value >= range.low && value <= range.high) ticks.push_back({value, label(value, value, scientific)});
    }
  }
  return ticks;
}

}  // namespace

double Axis::fraction(double value) const {
  const auto place = [&](double v) { return logarithmic ? std::log(std::max(v, range.low)) : v; };
  return std::clamp((place(value) - place(range.low)) / (place(range.high) - place(range.low)), 0.0, 1.0);
}

void include(std::optional<Range>& range, double value) {
  range = range ? Range{std::min(range->low, value), std::max(range->high, value)} : Range{value, value};
}

Axis linear_axis(Range range, int max_ticks, bool whole) {
  range = with_extent(range);
  return {range, false, even_ticks(range, std::max(round_step(range, max_ticks), whole ? 1.0 : 0.0))};
}

Axis roomy_axis(Range range, int max_ticks) {
  range = with_extent(range);
  const double margin = (range.high - range.low) * 0.04;
  const double low = range.low < 0 ? range.low - margin : std::max(range.low - margin, 0.0);
  return linear_axis({low, range.high + margin}, max_ticks);
}

Axis log_axis(Range range, int max_ticks) {
  range = with_extent({std::max(range.low, 1 / largest), std::max(range.high, 1 / largest)});
  const double decades = std::log10(range.high) - std::log10(range.low);
  const double margin = std::pow(10.0, std::min(decades * 0.04, 1.0));
  range = {range.low / margin, range.high * margin};
  if (decades < 1) return {range, true, even_ticks(range, round_step(range, max_ticks))};
  if (decades * 3 <= max_ticks + 2) return {range, true, decade_ticks(range, {1, 2, 5}, 1)};
  return {range, true, decade_ticks(range, {1}, static_cast<int>(std::ceil(decades / max_ticks)))};
}

}  // namespace diffdvr
