#include "presets/value_profile.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "scene/values/histogram.hpp"

namespace diffdvr {
namespace {

using Sorted = std::span<const double>;
using enum ValueProfile::Kind;

double quantile(Sorted values, double fraction) {
  return values[std::llround(fraction * static_cast<double>(values.size() - 1))];
}

Sorted above(Sorted values, double low) { return {std::ranges::upper_bound(values, low), values.end()}; }
Sorted below(Sorted values, double high) { return {values.begin(), std::ranges::lower_bound(values, high)}; }

std::array<std::int64_t, 3> strides(const Size3& size) { return {1, size.x, size.x * size.y}; }

/// A value like -9999 or 1e30 lies alone, far from values that vary.
void mark_missing_data(ValueSample& sample, ValueProfile& profile) {
  const std::vector<double> values = sample.sorted();
  profile.is_missing_below = values.size() < sample.values.size();
  if (values.empty()) return;
  const Sorted inner = below(above(values, values.front()), values.back());
  if (inner.empty() || inner.front() == inner.back()) return;
  const auto is_fill = [&](double end, double next) {
    return end != 0 && std::abs(end - next) > 20 * (inner.back() - inner.front());
  };
  const bool low = is_fill(values.front(), inner.front()), high = is_fill(values.back(), inner.back());
  for (double& value : sample.values) {
    if ((low && value == values.front()) || (high && value == values.back()))
      value = std::numeric_limits<double>::quiet_NaN();
  }
  profile.is_missing_below = profile.is_missing_below || low;
  profile.is_missing_above = high;
}

/// Each value held within those of its neighbours, which removes hot and dead voxels but no object.
ValueSample despeckled(const ValueSample& sample) {
  ValueSample result = sample;
  for (std::int64_t i = 0; i < std::ssize(sample.values); ++i) {
    double least = std::numeric_limits<double>::infinity(), most = -least;
    const Size3 place = sample.place(i);
    for (int axis = 0; axis < 3; ++axis) {
      for (const int side : {-1, 1}) {
        if (place[axis] + side < 0 || place[axis] + side >= sample.size[axis]) continue;
        const double neighbour = sample.values[i + side * strides(sample.size)[axis]];
        least = std::min(least, neighbour);  // in this order, both pass over a NaN
        most = std::max(most, neighbour);
      }
    }
    if (least <= most) result.values[i] = std::clamp(result.values[i], least, most);
  }
  return result;
}

/// The least and greatest value, unless they lie far beyond the bulk.
Range robust_range(const ValueSample& sample, Sorted values) {
  const std::vector<double> bulk = despeckled(sample).sorted();
  constexpr double trimmed = 1e-4;
  const double low = quantile(bulk, trimmed), high = quantile(bulk, 1 - trimmed), extent = (high - low) / 4;
  if (low == high) return {values.front(), values.back()};
  return {values.front() < low - extent ? low : values.front(), values.back() > high + extent ? high : values.back()};
}

std::vector<double> sorted_faces(const ValueSample& sample) {
  const std::vector<double> values = sample.faces().sorted();
  return values.empty() ? sample.sorted() : values;
}

std::vector<double> shares_in_bins(Sorted values, const Range& range, int bins) {
  std::vector<double> shares(bins);
  for (const double value : values) {
    const double place = (value - range.low) / (range.high - range.low) * bins;
    shares[static_cast<int>(std::clamp(place, 0.0, bins - 1.0))] += 1 / static_cast<double>(values.size());
  }
  return shares;
}

double otsu_split(Sorted values, const Range& range) {
  constexpr int bins = 256;
  return std::lerp(range.low, range.high, foreground_start(shares_in_bins(values, range, bins)) / double{bins});
}

/// The first peak of the histogram above `from` that a valley sets apart, and that holds a fair part of what is there.
std::optional<double> first_material(Sorted values, double from, double to) {
  constexpr int bins = 48;
  const std::vector<double> raw =
      shares_in_bins(above(values, std::nextafter(from, from - (to - from))), {from, to}, bins);
  std::vector<double> shares(bins);  // smoothed, as whole numbers fill the bins unevenly
  for (int bin = 0; bin < bins; ++bin)
    shares[bin] = (raw[std::max(bin - 1, 0)] + 2 * raw[bin] + raw[std::min(bin + 1, bins - 1)]) / 4;
  int valley = 0;
  for (int bin = 1; bin < bins; ++bin) {
    if (shares[bin] < shares[valley]) valley = bin;
    const bool is_peak = (bin == bins - 1 || shares[bin] > shares[bin + 1]) && shares[bin] > 1.3 * shares[valley];
    const double beyond = std::accumulate(shares.begin() + valley, shares.end(), 0.0);
    const double count = shares[bin] * static_cast<double>(above(values, from).size());
    const double min_part = bin == bins - 1 ? 0.3 : 0.03;  // the last bin also holds all that saturates
    if (is_peak && count > 50 && shares[bin] > min_part * beyond && beyond > 0.01)
      return std::lerp(from, to, (bin + 0.5) / bins);
  }
  return std::nullopt;
}

/// Whether values get from one level to the other within a few nodes, as at an object's surface.
bool has_sharp_edges(const ValueSample& sample, double from, double to) {
  const double halfway = std::lerp(from, to, 0.5);
  double jumps = 0, crossings = 0;
  for (std::int64_t i = 0; i < std::ssize(sample.values); ++i) {
    const Size3 place = sample.place(i);
    for (int axis = 0; axis < 3; ++axis) {
      const double a = sample.values[i], b = place[axis] > 0 ? sample.values[i - strides(sample.size)[axis]] : a;
      if (std::isnan(a + b) || (a < halfway) == (b < halfway)) continue;
      jumps += std::min(std::abs((a - b) / (to - from)), 1.0);
      ++crossings;
    }
  }
  return jumps > 0.2 * crossings;
}

/// For a background that lies below the rest. `values` are the sample's times `sign`.
void profile_rising(ValueProfile& profile, const ValueSample& sample, double sign, Sorted values, Sorted faces) {
  const auto [low, high] = profile.range;
  const Range range = sign > 0 ? Range{low, high} : Range{-high, -low};
  const double split = otsu_split(values, range);
  const Sorted dark_faces = below(faces, split), dark = below(values, split);
  const Sorted ground = dark_faces.size() > faces.size() / 10 ? dark_faces : dark.empty() ? values : dark;
  const double background = profile.background = std::max(quantile(ground, 0.5), range.low);
  const Sorted bright = above(values, split);
  profile.end = bright.empty() ? range.high : std::min(quantile(bright, 0.99), range.high);
  if (profile.end <= background) profile.end = background + (range.high - range.low);
  const double noise = std::min(background + 2.5 * (quantile(ground, 0.8) - background), std::max(split, background));
  std::optional<double> material = first_material(values, background, profile.end);
  if (material && !has_sharp_edges(sample, sign * background, sign * *material)) material.reset();
  profile.kind = material ? materials : field;
  profile.start = material
                      ? std::clamp(noise, std::lerp(background, *material, 0.3), std::lerp(background, *material, 0.6))
                      : std::max(noise, std::lerp(background, profile.end, 0.02));
  profile.material = material.value_or(std::lerp(profile.start, profile.end, 0.5));
  profile.share = static_cast<double>(above(values, profile.start).size()) / static_cast<double>(values.size());
}

void negate(std::vector<double>& values) {
  std::ranges::reverse(values);
  for (double& value : values) value = -value;
}

/// Most values lie near 0, and the rest reach about as far to either side, or on both further than noise does.
bool profile_signed(ValueProfile& profile, Sorted values) {
  const double down = -quantile(values, 0.001), up = quantile(values, 0.999), extent = std::max(down, up);
  const double bulk = std::max(-quantile(values, 0.25), quantile(values, 0.75));
  const double shorter = std::min(down, up);
  const bool is_even = shorter > 0.6 * extent && 0.3 * extent > bulk;
  const bool beats_noise = shorter > std::max(0.25 * extent, 7 * bulk);
  if (!is_even && !beats_noise) return false;
  profile.kind = signed_field;
  profile.background = 0;
  profile.start = std::max(2 * bulk, 0.05 * extent);
  profile.material = std::lerp(profile.start, extent, 0.5);
  profile.end = extent;
  const std::size_t count = above(values, profile.start).size() + below(values, -profile.start).size();
  profile.share = static_cast<double>(count) / static_cast<double>(values.size());
  return true;
}

}  // namespace

ValueProfile profile_values(ValueSample& sample) {
  ValueProfile profile;
  mark_missing_data(sample, profile);
  std::vector<double> values = sample.sorted();
  if (values.empty()) return profile;
  if (values.front() == values.back()) {
    profile.range = {values.back() - std::max(1.0, std::abs(values.back())), values.back()};
    profile.start = profile.range.low;
    profile.material = profile.end = profile.range.high;
    return profile;
  }
  const Range range = profile.range = robust_range(sample, values);
  std::vector<double> faces = sorted_faces(sample);
  if (profile_signed(profile, values)) return profile;
  const double split = otsu_split(values, range);
  if (quantile(faces, 0.03) > split) {  // dark things on a bright ground
    negate(values);
    negate(faces);
    profile_rising(profile, sample, -1, values, faces);
    for (double* value : {&profile.background, &profile.start, &profile.material, &profile.end}) *value = -*value;
    return profile;
  }
  profile_rising(profile, sample, 1, values, faces);
  return profile;
}

}  // namespace diffdvr
