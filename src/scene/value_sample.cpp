#include "scene/value_sample.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace diffdvr {
namespace {

ValueSample sample_voxels(const Voxels& voxels, const Size3& size, int channels, double slope, double intercept,
                          std::int64_t most_a_side) {
  ValueSample sample;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t count = sample.size[axis] = std::min(size[axis], most_a_side);
    for (std::int64_t i = 0; i < count; ++i)
      sample.nodes[axis].push_back(i * (size[axis] - 1) / std::max<std::int64_t>(count - 1, 1));
  }
  const auto fetch = [&](const auto& stored) {
    for (std::int64_t i = 0; i < product(sample.size); ++i) {
      const auto [x, y, z] = sample.place(i);
      const std::int64_t node = (sample.nodes[2][z] * size.y + sample.nodes[1][y]) * size.x + sample.nodes[0][x];
      const double value = intercept + slope * stored[(node + 1) * channels - 1];
      sample.values.push_back(std::isfinite(value) ? value : std::numeric_limits<double>::quiet_NaN());
    }
  };
  std::visit(fetch, voxels);
  return sample;
}

}  // namespace

std::vector<double> ValueSample::sorted() const {
  std::vector<double> numbers = values;
  std::erase_if(numbers, [](double value) { return std::isnan(value); });
  std::ranges::sort(numbers);
  return numbers;
}

ValueSample sample_values(const Volume& volume, int most_a_side) {
  return sample_voxels(volume.voxels, volume.size, volume.channels, volume.slope, volume.intercept, most_a_side);
}

ValueSample sample_values(const PlacedVolume& volume, int most_a_side) {
  const double span = volume.range.high - volume.range.low;
  return sample_voxels(volume.voxels, volume.size, volume.channels, volume.scale * span,
                       volume.range.low + volume.offset * span, most_a_side);
}

}  // namespace diffdvr
