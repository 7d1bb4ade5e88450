#include "core/geometry.hpp"

#include <algorithm>

namespace diffdvr {

Box bounds_of(std::span<const Vec3d> points) {
  Box box;
  for (int axis = 0; axis < 3 && !points.empty(); ++axis) {
    const auto [low, high] = std::ranges::minmax(points, {}, [&](const Vec3d& point) { return point[axis]; });
    box.min[axis] = low[axis];
    box.size[axis] = high[axis] - low[axis];
  }
  return box;
}

double Affine::determinant() const { return dot(axes[0], cross(axes[1], axes[2])); }

double Affine::turn() const { return std::acos(std::clamp((axes[0].x + axes[1].y + axes[2].z - 1) / 2, -1.0, 1.0)); }

Affine Affine::inverse() const {
  const std::array rows{cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])};
  Affine result;
  for (int axis = 0; axis < 3; ++axis) {
    result.axes[axis] = Vec3d{rows[0][axis], rows[1][axis], rows[2][axis]} / determinant();
  }
  result.origin = -result.vector(origin);
  return result;
}

double Affine::shortest_axis() const { return std::min({norm(axes[0]), norm(axes[1]), norm(axes[2])}); }

double Affine::longest_diagonal(const Vec3d& edges) const {
  double longest = 0;
  for (const Vec3d& signs : {Vec3d{1, 1, 1}, Vec3d{-1, 1, 1}, Vec3d{1, -1, 1}, Vec3d{1, 1, -1}})
    longest = std::max(longest, norm(vector(edges * signs)));
  return longest;
}

}  // namespace diffdvr
