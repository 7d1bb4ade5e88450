// A row of the block `poses`: a rotation vector in degrees about the mesh's centroid, and then a shift, in the world.
#pragma once

#include "render/camera_rays.hpp"

namespace diffdvr {

template <class Real>
Vec3<Real> turned_by_pose(std::span<const Real> six, const Vec3d& direction) {
  return rotated(vec3<Real>(direction), Vec3<Real>{six[0], six[1], six[2]} * Real(radians_per_degree));
}

template <class Real>
Vec3<Real> moved_by_pose(std::span<const Real> six, const Vec3d& centroid, const Vec3d& point) {
  return vec3<Real>(centroid) + turned_by_pose(six, point - centroid) + Vec3<Real>{six[3], six[4], six[5]};
}

/// The meshes with these poses as their own. They turn about the centroids of `pivots`, if that is given.
inline std::vector<PlacedMesh> with_poses(std::vector<PlacedMesh> meshes, std::span<const double> poses,
                                          std::span<const PlacedMesh> pivots = {}) {
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    const std::span six = poses.subspan(6 * i, 6);
    if (std::ranges::count(six, 0) == 6) continue;
    Affine motion{.origin = moved_by_pose(six, (pivots.empty() ? meshes[i] : pivots[i]).centroid(), {})};
    for (Vec3d& axis : motion.axes) axis = turned_by_pose(six, axis);
    meshes[i] = meshes[i].moved(motion);
  }
  return meshes;
}

}  // namespace diffdvr
