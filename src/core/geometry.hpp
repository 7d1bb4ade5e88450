// Vectors, sizes, ranges and affine maps on the host, in double precision.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>
#include <span>

#include "kernels/math/vec.hpp"

namespace diffdvr {

using Vec3d = Vec3<double>;
/// Nodes along x, y and z.
using Size3 = Vec3<std::int64_t>;

constexpr std::int64_t product(const Size3& size) { return size.x * size.y * size.z; }

/// The index of the last node, which is the number of cells along each axis.
inline Vec3d last_node(const Size3& size) { return vec3<double>(size) - Vec3d{1, 1, 1}; }

inline constexpr double radians_per_degree = std::numbers::pi / 180;

struct Range {
  double low = 0, high = 1;
  bool operator==(const Range&) const = default;
};

struct Box {
  Vec3d min, size;
};

/// The least that holds the points; an empty one at the origin, if there are none.
Box bounds_of(std::span<const Vec3d> points);

/// p -> origin + p.x axes[0] + p.y axes[1] + p.z axes[2].
struct Affine {
  std::array<Vec3d, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3d origin;

  template <class T>
  Vec3<T> vector(const Vec3<T>& v) const {
    return vec3<T>(axes[0]) * v.x + vec3<T>(axes[1]) * v.y + vec3<T>(axes[2]) * v.z;
  }
  template <class T>
  Vec3<T> point(const Vec3<T>& p) const {
    return vec3<T>(origin) + vector(p);
  }
  /// `inner` first, and then this.
  Affine operator*(const Affine& inner) const {
    return {{vector(inner.axes[0]), vector(inner.axes[1]), vector(inner.axes[2])}, point(inner.origin)};
  }
  bool operator==(const Affine&) const = default;
  double determinant() const;
  /// Of a rotation, in radians.
  double turn() const;
  Affine inverse() const;
  /// The length of the shortest axis: the smallest node spacing, for a map from node indices to the world.
  double shortest_axis() const;
  /// Of the image of a box with these edges.
  double longest_diagonal(const Vec3d& edges) const;
};

}  // namespace diffdvr
