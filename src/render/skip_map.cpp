#include "render/skip_map.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace diffdvr {
namespace {

constexpr std::int64_t most_blocks = 1 << 22;  // 32 MiB for the eight octants
constexpr double least_transparent_share = 0.05;
constexpr std::uint8_t largest_cube = 254;

Size3 blocks_of(const Size3& nodes, int block) {
  return {(nodes.x - 2) / block + 1, (nodes.y - 2) / block + 1, (nodes.z - 2) / block + 1};
}

bool may_show(double low, double high, std::span<const Range> visible) {
  // Interpolation in floats leaves the range of the corners by less than this.
  const double slack = 2e-6 * std::max(std::abs(low), std::abs(high));
  const auto next = std::ranges::upper_bound(visible, low - slack, {}, &Range::high);
  return next != visible.end() && next->low < high + slack;
}

/// The least and greatest value at each x over several rows of nodes.
template <class Voxel>
struct RowBounds {
  std::vector<Voxel> low, high;

  void start(const Voxel* row, std::int64_t length) {
    low.assign(row, row + length);
    high = low;
  }

  void include(const Voxel* row) {
    Voxel *least = low.data(), *greatest = high.data();
    for (std::size_t x = 0, length = low.size(); x < length; ++x) {
      least[x] = std::min(least[x], row[x]);
      greatest[x] = std::max(greatest[x], row[x]);
    }
  }

  /// Of the last channel, from node `first` to node `last`.
  Range between(std::int64_t first, std::int64_t last, int channels) const {
    Voxel least = low[(first + 1) * channels - 1], greatest = high[(first + 1) * channels - 1];
    for (std::int64_t x = first + 1; x <= last; ++x) {
      least = std::min(least, low[(x + 1) * channels - 1]);
      greatest = std::max(greatest, high[(x + 1) * channels - 1]);
    }
    return {static_cast<double>(least), static_cast<double>(greatest)};
  }
};

/// 1 for each block in which no sample can show.
template <class Voxel>
Array<std::uint8_t> transparent_blocks(const PlacedVolume& volume, const Array<Voxel>& voxels, int block,
                                       std::span<const Range> visible) {
  const Size3 nodes = volume.size, blocks = blocks_of(nodes, block);
  const std::int64_t length = nodes.x * volume.channels;
  const auto row = [&](std::int64_t y, std::int64_t z) { return &voxels[(z * nodes.y + y) * length]; };
  const auto last_node = [&](std::int64_t index, int axis) { return std::min((index + 1) * block, nodes[axis] - 1); };
  Array<std::uint8_t> transparent(product(blocks));
  tbb::parallel_for(std::int64_t{0}, blocks.z, [&](std::int64_t k) {
    RowBounds<Voxel> bounds;
    for (std::int64_t j = 0; j < blocks.y; ++j) {
      bounds.start(row(j * block, k * block), length);
      for (std::int64_t z = k * block; z <= last_node(k, 2); ++z) {
        for (std::int64_t y = j * block; y <= last_node(j, 1); ++y) bounds.include(row(y, z));
      }
      for (std::int64_t i = 0; i < blocks.x; ++i) {
        const Range values = bounds.between(i * block, last_node(i, 0), volume.channels);
        transparent[(k * blocks.y + j) * blocks.x + i] = may_show(values.low, values.high, visible) ? 0 : 1;
      }
    }
  });
  return transparent;
}

/// A block's cube is one larger than the least of its seven neighbours' in the octant. Space outside is transparent.
void grow_cubes(const std::uint8_t* transparent, const Size3& blocks, int octant, std::uint8_t* cubes) {
  const auto falls = [&](int axis) { return (octant >> axis & 1) != 0; };
  const auto from_far_end = [&](std::int64_t count, int axis) {
    return falls(axis) ? count : blocks[axis] - 1 - count;
  };
  const auto row_start = [&](std::int64_t j, std::int64_t k) {
    return (from_far_end(k, 2) * blocks.y + from_far_end(j, 1)) * blocks.x;
  };
  const std::vector<std::uint8_t> outside(blocks.x, largest_cube);
  const auto row = [&](std::int64_t j, std::int64_t k) {
    return j < 0 || k < 0 ? outside.data() : cubes + row_start(j, k);
  };
  for (std::int64_t k = 0; k < blocks.z; ++k) {
    for (std::int64_t j = 0; j < blocks.y; ++j) {
      const std::uint8_t *by_y = row(j - 1, k), *by_z = row(j, k - 1), *by_both = row(j - 1, k - 1);
      const std::int64_t start = row_start(j, k), step = falls(0) ? 1 : -1;
      int farther = largest_cube;  // the least of the four neighbours at the previous x
      for (std::int64_t x = from_far_end(0, 0), left = blocks.x; left > 0; --left, x += step) {
        const int beside = std::min({by_y[x], by_z[x], by_both[x]});
        const int cube = (std::min({farther, beside, largest_cube - 1}) + 1) * transparent[start + x];
        cubes[start + x] = static_cast<std::uint8_t>(cube);
        farther = std::min(cube, beside);
      }
    }
  }
}

}  // namespace

SkipMap make_skip_map(const PlacedVolume& volume, std::span<const Range> visible, int least_block) {
  if (visible.size() == 1 && std::isinf(visible[0].low) && std::isinf(visible[0].high)) return {};
  int block = least_block;
  while (product(blocks_of(volume.size, block)) > most_blocks) block *= 2;
  const Size3 blocks = blocks_of(volume.size, block);
  const auto transparent =
      std::visit([&](const auto& voxels) { return transparent_blocks(volume, voxels, block, visible); }, volume.voxels);
  const auto count = static_cast<double>(std::ranges::count(transparent, 1));
  if (count < least_transparent_share * static_cast<double>(transparent.size())) return {};

  const Vec3<int> size = vec3<int>(blocks);
  SkipMap map{Array<std::uint8_t>(8 * transparent.size()), {size.x, size.y, size.z}, block};
  tbb::parallel_for(0, 8, [&](int octant) {
    grow_cubes(transparent.data(), blocks, octant, &map.cubes[octant * transparent.size()]);
  });
  return map;
}

}  // namespace diffdvr
