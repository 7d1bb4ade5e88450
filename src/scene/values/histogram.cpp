#include "scene/values/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "scene/volume_part.hpp"

namespace diffdvr {
namespace {

std::vector<double> sampled_densities(const PlacedVolume& whole) {
  const PlacedVolume& volume = whole.part ? whole : whole.grid();
  std::vector<double> densities;
  const auto take = [&](double stored) {
    if (!std::isnan(stored)) densities.push_back(volume.offset + volume.scale * stored);
  };
  const auto sample = [&](const auto& values) {
    for (const std::int64_t node : histogram_nodes(std::ssize(values))) {
      if (volume.is_missing.empty() || !volume.is_missing[node]) take(values[node]);
    }
  };
  if (volume.part) std::ranges::for_each(volume.part->sample, take);
  std::visit(sample, volume.voxels);
  if (densities.empty()) densities.push_back(0);
  return densities;
}

/// Spreads `share` evenly over the densities within `width` / 2 of `density`.
void add(std::vector<double>& shares, double density, double width, double share) {
  const auto bins = static_cast<double>(shares.size());
  const double from = (density - width / 2) * bins, to = (density + width / 2) * bins;
  const auto last = static_cast<int>(std::clamp(to, 0.0, bins - 1));
  double given = 0;
  for (auto bin = static_cast<int>(std::clamp(from, 0.0, bins - 1)); bin <= last; ++bin) {
    const double up_to_here = bin == last ? 1 : (bin + 1 - from) / (to - from);
    shares[bin] += share * (up_to_here - given);
    given = up_to_here;
  }
}

}  // namespace

std::vector<std::int64_t> histogram_nodes(std::int64_t nodes) {
  constexpr std::int64_t max_samples = 1 << 18;
  std::vector<std::int64_t> sampled(std::min(nodes, max_samples));
  for (std::int64_t i = 0, count = std::ssize(sampled); i < count; ++i) {
    // Evenly spaced samples could all fall on one face of the grid.
    const double jitter = count == nodes ? 0 : std::fmod(i * std::numbers::phi, 1);
    sampled[i] = std::min(static_cast<std::int64_t>((i + jitter) * (1.0 * nodes / count)), nodes - 1);
  }
  return sampled;
}

std::vector<double> exact_histogram(const PlacedVolume& volume, int bins) {
  if (volume.has_colors()) return {};
  const std::vector<double> densities = sampled_densities(volume);
  std::vector<double> shares(bins);
  for (const double density : densities) add(shares, density, 0, 1.0 / densities.size());
  return shares;
}

std::vector<double> histogram(const PlacedVolume& volume, int bins) {
  if (volume.has_colors()) return {};
  // Levels further apart than this are materials or labels, and stay spikes.
  constexpr double widest_level = 1.0 / 50;
  std::vector<double> densities = sampled_densities(volume);
  std::ranges::sort(densities);
  std::vector<double> shares(bins);
  for (auto level = densities.begin(); level != densities.end();) {
    const auto next = std::upper_bound(level, densities.end(), *level);
    const double below = level == densities.begin() ? 1 : *level - level[-1];
    const double gap = std::min(below, next == densities.end() ? 1 : *next - *level);
    add(shares, *level, gap <= widest_level ? gap : 0, static_cast<double>(next - level) / densities.size());
    level = next;
  }
  return shares;
}

int foreground_start(const std::vector<double>& histogram) {
  const auto bins = static_cast<int>(histogram.size());
  double mean = 0;
  for (int bin = 0; bin < bins; ++bin) mean += bin * histogram[bin];
  int best = 0;
  double best_variance = 0, weight = 0, moment = 0;
  for (int bin = 0; bin < bins - 1; ++bin) {
    weight += histogram[bin];
    moment += bin * histogram[bin];
    const double balance = weight * (1 - weight);
    const double variance = balance > 1e-9 ? std::pow(mean * weight - moment, 2) / balance : 0;
    if (variance > best_variance) {
      best_variance = variance;
      best = bin + 1;
    }
  }
  return best;
}

}  // namespace diffdvr
