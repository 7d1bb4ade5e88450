#include "scene/camera.hpp"

#include <cmath>

namespace diffdvr {

std::array<Vec3d, 3> orbit_axes(UpAxis up) {
  const Vec3d x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};
  const std::array<std::array<Vec3d, 3>, 6> by_up{
      {{y, z, x}, {z, y, -x}, {z, x, y}, {x, z, -y}, {x, y, z}, {y, x, -z}}};
  return by_up[static_cast<int>(up)];
}

std::array<double, 2> orbit_angles(UpAxis up, const Vec3d& front) {
  const auto [a, b, u] = orbit_axes(up);
  return {std::atan2(-dot(front, b), -dot(front, a)) / radians_per_degree,
          std::atan2(-dot(front, u), std::hypot(dot(front, a), dot(front, b))) / radians_per_degree};
}

Vec3d pinhole_eye(const Camera& camera) { return -Affine{camera.rotation}.vector(camera.translation); }

Camera as_orbit(Camera camera) {
  if (camera.type == Camera::Type::orbit) return camera;
  if (camera.type == Camera::Type::pinhole) {
    camera.position = pinhole_eye(camera);
    camera.up = -camera.rotation[1];
  }
  camera.is_scanner = false;
  int axis = 2;
  for (const int other : {1, 0}) {
    if (std::abs(camera.up[other]) > std::abs(camera.up[axis])) axis = other;
  }
  const Vec3d front = camera.target.value_or(Vec3d{}) - camera.position;
  camera.type = Camera::Type::orbit;
  camera.up_axis = static_cast<UpAxis>(2 * axis + (camera.up[axis] < 0 ? 1 : 0));
  camera.center = camera.target;
  camera.distance = norm(front);
  const auto [yaw, pitch] = orbit_angles(camera.up_axis, front);
  camera.yaw = yaw;
  camera.pitch = pitch;
  return camera;
}

std::vector<Camera> turntable_cameras(const Camera& camera, int count) {
  std::vector<Camera> cameras(count, as_orbit(camera));
  for (int i = 0; i < count; ++i) cameras[i].yaw += 360.0 * i / count;
  return cameras;
}

std::vector<Camera> fibonacci_cameras(const Camera& camera, int count) {
  const double golden_angle = 180 * (3 - std::sqrt(5.0));
  std::vector<Camera> cameras(count, as_orbit(camera));
  for (int i = 0; i < count; ++i) {
    cameras[i].yaw = std::fmod((i + 1) * golden_angle, 360);
    cameras[i].pitch = std::asin(2.0 * (i + 1) / (count + 1) - 1) / radians_per_degree;
  }
  return cameras;
}

}  // namespace diffdvr
