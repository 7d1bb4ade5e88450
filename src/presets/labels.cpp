#include "presets/labels.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "io/stream/chunks.hpp"
#include "scene/values/hounsfield.hpp"
#include "scene/values/missing_values.hpp"

namespace diffdvr {
namespace {

bool is_whole(const ValueSample& sample) {
  return std::ranges::none_of(sample.values, [](double value) { return std::abs(std::remainder(value, 1)) > 1e-3; });
}

/// Calls `action(a, b)` with each sampled value and that of the volume's next node along each axis.
template <class Action>
void for_each_pair(const Volume& volume, const ValueSample& sample, const Action& action) {
  const MissingValues is_missing(volume);
  const Size3 strides{1, volume.size.x, volume.size.x * volume.size.y};
  const auto visit_pairs = [&](const auto& voxels) {
    for (std::int64_t i = 0; i < std::ssize(sample.values); ++i) {
      const auto [x, y, z] = sample.place(i);
      const Size3 node{sample.nodes[0][x], sample.nodes[1][y], sample.nodes[2][z]};
      for (int axis = 0; axis < 3 && !std::isnan(sample.values[i]); ++axis) {
        if (node[axis] + 1 == volume.size[axis]) continue;
        const double next = voxels[node.x + node.y * strides.y + node.z * strides.z + strides[axis]];
        if (!is_missing(next)) action(sample.values[i], volume.intercept + volume.slope * next);
      }
    }
  };
  std::visit(visit_pairs, volume.voxels);
}

/// Pairs of neighbours.
struct Pairs {
  double all = 0, alike = 0;
  double gentle = 0;  ///< no other level lies between the two

  void add(const Pairs& other) { *this = {all + other.all, alike + other.alike, gentle + other.gentle}; }
};

/// The pairs that start at each of the sample's levels, but for those within the lowest, which is mostly empty space.
std::vector<Pairs> pairs_by_level(const Volume& volume, const ValueSample& sample) {
  std::vector<double> levels = sample.sorted();
  levels.erase(std::ranges::unique(levels).begin(), levels.end());
  std::vector<Pairs> pairs(levels.size());
  for_each_pair(volume, sample, [&](double a, double b) {
    if (a == b && a == levels.front()) return;
    const auto level = std::ranges::lower_bound(levels, a) - levels.begin();
    const bool is_gentle = a != b && b >= levels[std::max<std::int64_t>(level - 1, 0)] &&
                           b <= levels[std::min(level + 1, std::ssize(levels) - 1)];
    pairs[level].add({1, a == b ? 1.0 : 0, is_gentle ? 1.0 : 0});
  });
  return pairs;
}

/// In rising order. A label of one voxel counts too, so no sample will do.
std::vector<double> distinct_values(const Volume& volume) {
  const MissingValues is_missing(volume);
  std::set<double> all;
  std::mutex mutex;
  const auto collect = [&](const auto& voxels) {
    for_each_chunk(voxels.size(), 1, [&](std::size_t begin, std::size_t end) {
      std::set<double> part;
      for (std::size_t i = begin; i < end; ++i) {
        if ((i > begin && voxels[i] == voxels[i - 1]) || is_missing(voxels[i])) continue;
        part.insert(volume.intercept + volume.slope * voxels[i] + 0);  // adding 0 turns -0 into 0
      }
      const std::scoped_lock lock(mutex);
      all.merge(part);
    });
  };
  std::visit(collect, volume.voxels);
  return {all.begin(), all.end()};
}

/// 0, if no label lies below it; otherwise what fills most of the box's faces, or else 0. It need not occur.
double background_of(const std::vector<double>& labels, const ValueSample& sample) {
  if (labels.empty() || labels.front() == 0) return 0;
  const ValueSample faces = sample.faces();
  const std::vector<double> values = faces.sorted();
  if (values.empty() || labels.size() == 1) return 0;
  const double median = values[values.size() / 2];
  return 2 * std::ranges::count(values, median) > std::ssize(faces.values) ? median : 0;
}

}  // namespace

bool is_declared_labels(const Volume& volume, Filter filter) {
  if (volume.has_colors()) return false;
  if (volume.is_labels) return true;
  return filter == Filter::nearest && !is_hounsfield(volume) && is_whole(sample_values(volume, profile_side));
}

bool looks_like_labels(const Volume& volume) {
  constexpr std::size_t few_levels = 8, many_levels = 128;
  constexpr int first_look = 16;  // spares most volumes the larger sample
  if (volume.has_colors() || is_hounsfield(volume) || !is_whole(sample_values(volume, first_look))) return false;
  const ValueSample sample = sample_values(volume, profile_side);
  if (!is_whole(sample)) return false;
  const std::vector<Pairs> levels = pairs_by_level(volume, sample);
  Pairs total;
  for (const Pairs& level : levels) total.add(level);
  if (levels.size() < 3 || total.alike < total.all / 2) return false;
  if (levels.size() <= few_levels) return true;
  if (total.gentle > 0.8 * (total.all - total.alike)) return false;
  // An even solid with a blurred surface has many levels too, but only one of them in patches.
  // Noise that was enlarged twofold has half of its pairs alike, and very many levels.
  const double min_alike = levels.size() <= many_levels ? 0.2 : 0.55;
  const auto is_patch = [&](const Pairs& level) { return level.alike > min_alike * level.all; };
  return 2 * std::ranges::count_if(levels, is_patch) > std::ssize(levels);
}

ValueProfile profile_labels(const Volume& volume, const ValueSample& sample) {
  ValueProfile profile{.kind = ValueProfile::Kind::labels, .labels = distinct_values(volume)};
  std::vector<double>& labels = profile.labels;
  const double background = profile.background = background_of(labels, sample);
  std::erase(labels, background);
  if (labels.empty()) return {.kind = profile.kind};
  // Missing voxels take the range's low end, which no label may therefore have.
  profile.range = {background < labels.front() ? background : labels.front() - 1, std::max(labels.back(), background)};
  const auto is_label = [&](double value) { return !std::isnan(value) && value != background; };
  profile.share =
      static_cast<double>(std::ranges::count_if(sample.values, is_label)) / static_cast<double>(sample.values.size());
  return profile;
}

}  // namespace diffdvr
