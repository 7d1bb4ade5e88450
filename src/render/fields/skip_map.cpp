#include "render/fields/skip_map.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace diffdvr {
namespace {

constexpr std::int64_t max_blocks = 1 << 22;  // 32 MiB for the eight octants
constexpr double min_transparent_share = 0.05;
constexpr std::uint8_t largest_cube = 254;

/// Well inside the first gap between the values that show.
float clear_value(std::span<const Range> visible) {
  if (visible.empty()) return 0;
  const auto [low, high] = visible[0];
  if (std::isfinite(low)) return static_cast<float>(low - 1 - std::abs(low));
  return static_cast<float>(visible.size() > 1 ? (high + visible[1].low) / 2 : high + 1 + std::abs(high));
}

bool may_show(double low, double high, std::span<const Range> visible) {
  // Interpolation in floats leaves the range of the corners by less than this.
  const double slack = 2e-6 * std::max(std::abs(low), std::abs(high));
  const auto next = std::ranges::upper_bound(visible, low - slack, {}, &Range::high);
  return next != visible.end() && next->low < high + slack;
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
      const std::uint8_t *next_y = row(j - 1, k), *next_z = row(j, k - 1), *next_both = row(j - 1, k - 1);
      const std::int64_t start = row_start(j, k), step = falls(0) ? 1 : -1;
      int farther = largest_cube;  // the least of the four neighbours at the previous x
      for (std::int64_t x = from_far_end(0, 0), left = blocks.x; left > 0; --left, x += step) {
        const int beside = std::min({next_y[x], next_z[x], next_both[x]});
        const int cube = (std::min({farther, beside, largest_cube - 1}) + 1) * transparent[start + x];
        cubes[start + x] = static_cast<std::uint8_t>(cube);
        farther = std::min(cube, beside);
      }
    }
  }
}

}  // namespace

Region row_of_blocks(const Size3& nodes, int block, std::int64_t row) {
  const std::int64_t rows = blocks_of(nodes, block).y;
  const Size3 first{0, row % rows * block, row / rows * block};
  return {first, {nodes.x - 1, std::min(first.y + block, nodes.y - 1), std::min(first.z + block, nodes.z - 1)}};
}

Array<std::uint8_t> transparent_blocks(const RowBounds& bounds, const Size3& nodes, int block,
                                       std::span<const Range> visible) {
  const Size3 blocks = blocks_of(nodes, block);
  Array<std::uint8_t> transparent(product(blocks));
  tbb::parallel_for(std::int64_t{0}, blocks.y * blocks.z, [&](std::int64_t row) {
    std::ranges::transform(bounds(row_of_blocks(nodes, block, row)), &transparent[row * blocks.x],
                           [&](const Range& values) { return may_show(values.low, values.high, visible) ? 0 : 1; });
  });
  return transparent;
}

SkipMap make_skip_map(StoredField& field, const Size3& nodes, std::span<const Range> visible, int min_block) {
  if (visible.size() == 1 && std::isinf(visible[0].low) && std::isinf(visible[0].high)) return {};
  const int block = skip_block_for(nodes, min_block);
  return skip_map_of(transparent_blocks(field.bounds(block), nodes, block, visible), blocks_of(nodes, block), block,
                     clear_value(visible));
}

int skip_block_for(const Size3& nodes, int min_block) {
  int block = min_block;
  while (product(blocks_of(nodes, block)) > max_blocks) block *= 2;
  return block;
}

SkipMap skip_map_of(std::span<const std::uint8_t> transparent, const Size3& blocks, int block, float clear_value) {
  const auto count = static_cast<double>(std::ranges::count(transparent, 1));
  if (count < min_transparent_share * static_cast<double>(transparent.size())) return {};

  const Vec3<int> size = vec3<int>(blocks);
  SkipMap map{Array<std::uint8_t>(8 * transparent.size()), {size.x, size.y, size.z}, block, clear_value};
  tbb::parallel_for(0, 8, [&](int octant) {
    grow_cubes(transparent.data(), blocks, octant, &map.cubes[octant * transparent.size()]);
  });
  return map;
}

}  // namespace diffdvr
