// Evenly spaced points of a network's box, such as a volume's nodes.
#pragma once

#include "kernels/math/vec.hpp"
#include "kernels/neural/jobs.hpp"

namespace diffdvr {

/// Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators", 2014: the number at `index`.
DVR_INLINE std::uint64_t random_bits(std::uint64_t index) {
  std::uint64_t x = (index + 1) * 0x9e37'79b9'7f4a'7c15U;
  x = (x ^ x >> 30U) * 0xbf58'476d'1ce4'e5b9U;
  x = (x ^ x >> 27U) * 0x94d0'49bb'1331'11ebU;
  return x ^ x >> 31U;
}

/// In [0, 1).
DVR_INLINE float random_share(std::uint64_t index) { return static_cast<float>(random_bits(index) >> 40U) * 0x1p-24F; }

/// They are numbered with x fastest. Those that would lie beyond the box lie on its far faces.
struct Lattice {
  Triple<std::int64_t> size;
  Triple<float> steps;  ///< across the box

  DVR_INLINE std::int64_t count() const { return size.x * size.y * size.z; }

  DVR_INLINE Vec3<float> node(std::int64_t index) const {
    const std::int64_t row = index / size.x, z = row / size.y;
    return vec3<float>(Vec3<std::int64_t>{index - row * size.x, row - z * size.y, z});
  }

  DVR_INLINE void put(const Vec3<float>& node, const Columns& points, std::int64_t point) const {
    points.at(0, point) = saturate(node.x / steps.x);
    points.at(1, point) = saturate(node.y / steps.y);
    points.at(2, point) = saturate(node.z / steps.z);
  }
};

struct LatticePoints {
  Lattice lattice;
  std::int64_t first;
  Columns points;

  DVR_INLINE std::int64_t count() const { return points.length; }
  DVR_INLINE void operator()(std::int64_t point) const { lattice.put(lattice.node(first + point), points, point); }
};

/// One voxel out of each `stride` successive ones, for a volume of which only a part fits in memory.
struct VoxelPool {
  static constexpr float full = 65535;  ///< stands for 1

  Lattice nodes;
  std::int64_t stride, turn;  ///< in `stride` turns, each voxel is chosen once
  const std::uint16_t* values;

  DVR_INLINE std::int64_t count() const { return (nodes.count() + stride - 1) / stride; }

  DVR_INLINE std::int64_t voxel(std::int64_t entry) const {
    if (stride == 1) return entry;
    const std::int64_t index = entry * stride + static_cast<std::int64_t>((random_bits(entry) / 2 + turn) % stride);
    return index < nodes.count() ? index : nodes.count() - 1;
  }
};

/// A batch to train on. Each point is drawn from a stretch of the pool of its own, so that neighbours share weights.
struct DrawVoxels {
  VoxelPool pool;
  std::int64_t step;
  /// How far a point may move from its node. Its value goes toward the next node's, if the pool has that.
  Triple<float> spread;
  Columns points, targets;

  DVR_INLINE std::int64_t count() const { return points.length; }

  DVR_INLINE void operator()(std::int64_t point) const {
    const std::int64_t draw = 4 * (step * count() + point);
    const double share = (static_cast<double>(point) + random_share(draw)) / static_cast<double>(count());
    const auto entry = static_cast<std::int64_t>(share * static_cast<double>(pool.count()));
    const float own = pool.values[entry];
    Vec3<float> node = pool.nodes.node(pool.voxel(entry));
    float value = own;
    const auto move = [&](int axis, float& x, float most, float last, std::int64_t apart) {
      const float by = most == 0 ? 0 : most * (2 * random_share(draw + 1 + axis) - 1);
      if (by == 0 || x == (by < 0 ? 0 : last)) return;
      x += by;
      if (pool.stride == 1)
        value += abs(by) * (static_cast<float>(pool.values[entry + (by < 0 ? -apart : apart)]) - own);
    };
    move(0, node.x, spread.x, pool.nodes.steps.x, 1);
    move(1, node.y, spread.y, pool.nodes.steps.y, pool.nodes.size.x);
    move(2, node.z, spread.z, pool.nodes.steps.z, pool.nodes.size.x * pool.nodes.size.y);
    pool.nodes.put(node, points, point);
    targets.at(0, point) = value / VoxelPool::full;
  }
};

}  // namespace diffdvr
