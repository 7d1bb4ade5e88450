#include "scene/values/value_sample.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "scene/values/missing_values.hpp"

namespace diffdvr {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// `value_of(node, stored)` gives the sample's values.
template <class ValueOf>
ValueSample sample_voxels(const Voxels& voxels, const Size3& size, int channels, std::int64_t max_per_side,
                          const ValueOf& value_of) {
  ValueSample sample;
  for (int axis = 0; axis < 3; ++axis) {
    sample.nodes[axis] = sample_nodes(size[axis], max_per_side);
    sample.size[axis] = std::ssize(sample.nodes[axis]);
  }
  const auto fetch = [&](const auto& stored) {
    for (std::int64_t i = 0; i < product(sample.size); ++i) {
      const auto [x, y, z] = sample.place(i);
      const std::int64_t node = (sample.nodes[2][z] * size.y + sample.nodes[1][y]) * size.x + sample.nodes[0][x];
      const double value = value_of(node, stored[(node + 1) * channels - 1]);
      sample.values.push_back(std::isfinite(value) ? value : not_a_number);
    }
  };
  std::visit(fetch, voxels);
  return sample;
}

}  // namespace

std::vector<std::int64_t> sample_nodes(std::int64_t side, std::int64_t most) {
  std::vector<std::int64_t> nodes(std::min(side, most));
  for (std::int64_t i = 0; i < std::ssize(nodes); ++i)
    nodes[i] = i * (side - 1) / std::max<std::int64_t>(std::ssize(nodes) - 1, 1);
  return nodes;
}

std::vector<double> ValueSample::sorted() const {
  std::vector<double> numbers = values;
  std::erase_if(numbers, [](double value) { return std::isnan(value); });
  std::ranges::sort(numbers);
  return numbers;
}

ValueSample ValueSample::faces() const {
  ValueSample outer;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const auto [x, y, z] = place(i);
    if (x % (size.x - 1) == 0 || y % (size.y - 1) == 0 || z % (size.z - 1) == 0) outer.values.push_back(values[i]);
  }
  return outer;
}

ValueSample sample_values(const Volume& volume, int max_per_side) {
  const MissingValues is_missing(volume);
  const auto value_of = [&](std::int64_t /*node*/, double stored) {
    return is_missing(stored) ? not_a_number : volume.intercept + volume.slope * stored;
  };
  return sample_voxels(volume.voxels, volume.size, volume.channels, max_per_side, value_of);
}

ValueSample sample_values(const PlacedVolume& volume, int max_per_side) {
  if (volume.coarse) {
    ValueSample sample = sample_values(*volume.coarse, max_per_side);
    for (int axis = 0; axis < 3; ++axis) {
      for (std::int64_t& node : sample.nodes[axis])
        node = node * (volume.size[axis] - 1) / (volume.coarse->size[axis] - 1);
    }
    return sample;
  }
  const double span = volume.range.high - volume.range.low;
  const double slope = volume.scale * span, intercept = volume.range.low + volume.offset * span;
  const auto value_of = [&](std::int64_t node, double stored) {
    return !volume.is_missing.empty() && volume.is_missing[node] ? not_a_number : intercept + slope * stored;
  };
  return sample_voxels(volume.voxels, volume.size, volume.channels, max_per_side, value_of);
}

}  // namespace diffdvr
