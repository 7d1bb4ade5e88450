#include "render/camera_rays.hpp"

#include <algorithm>

namespace diffdvr {

CameraParameters<double> camera_parameters(const Camera& camera) {
  const bool orbits = camera.type == Camera::Type::orbit;
  const Vec3d eye = orbits ? Vec3d{camera.yaw, camera.pitch, camera.distance.value()} : camera.position;
  const Vec3d target = (orbits ? camera.center : camera.target).value();
  return {eye.x, eye.y, eye.z, target.x, target.y, target.z, camera.roll};
}

bool is_angle(const Camera& camera, std::size_t parameter) {
  return parameter == 6 || (camera.type == Camera::Type::orbit && parameter < 2);
}

Lens lens_of(const View& view) {
  const Camera& camera = view.camera;
  const double pixel =
      camera.orthographic_height.value_or(2 * std::tan(camera.fov / 2 * radians_per_degree)) / view.height;
  Lens lens{{}, {pixel, 0, 0}, {0, camera.flip_vertical ? pixel : -pixel, 0}, camera.orthographic_height.has_value()};
  lens.middle = lens.middle - (lens.per_x * (view.width % view.bin) + lens.per_y * (view.height % view.bin)) / 2;
  return {lens.middle, lens.per_x * view.bin, lens.per_y * view.bin, lens.is_parallel};
}

GridFrame::GridFrame(const Affine& index_to_world, const Size3& nodes)
    : size(nodes), world_to_index(index_to_world.inverse()), spacing(index_to_world.shortest_axis()) {
  const Vec3d last = vec3<double>(nodes) - Vec3d{1, 1, 1};
  center = index_to_world.point(last / 2);
  for (const Vec3d& signs : {Vec3d{1, 1, 1}, Vec3d{-1, 1, 1}, Vec3d{1, -1, 1}, Vec3d{1, 1, -1}}) {
    diameter = std::max(diameter, norm(index_to_world.vector(last * signs)));
  }
}

}  // namespace diffdvr
