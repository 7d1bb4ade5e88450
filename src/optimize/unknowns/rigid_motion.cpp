#include "optimize/unknowns/rigid_motion.hpp"

namespace diffdvr {
namespace {

CameraFrame<double> unrolled_frame(Camera camera) {
  camera.roll = 0;
  return camera_frame(camera);
}

/// `before` where rounding is all that sets them apart, so that numbers which did not move keep their digits.
double settled(double now, double before, double scale) {
  return std::abs(now - before) < 1e-11 * scale ? before : now;
}

Vec3d settled(const Vec3d& now, const Vec3d& before, double scale) {
  return {settled(now.x, before.x, scale), settled(now.y, before.y, scale), settled(now.z, before.z, scale)};
}

double settled_angle(double now, double before) {
  return settled(before + std::remainder(now - before, 360), before, 360);
}

}  // namespace

RigidMotion::RigidMotion(const Camera& camera, const Vec3d& volume_center, bool any_way) : pivot_(volume_center) {
  const CameraFrame<double> frame = camera_frame(camera), level = unrolled_frame(camera);
  turn_axes_ = {level.top, -level.right, -frame.front};
  shifts_.axes = {frame.right, frame.top, -frame.front};
  if (any_way || has_rigid_parameters(camera)) return;
  if (camera.type == Camera::Type::orbit) turn_axes_[0] = orbit_axes(camera.up_axis)[2];
  if (camera.type == Camera::Type::look_at) turn_axes_[0] = unit(camera.up);
  pivot_ = (camera.type == Camera::Type::orbit ? camera.center : camera.target).value_or(volume_center);
}

Camera RigidMotion::move(const Numbers<double>& numbers, const Camera& camera) const {
  const CameraFrame<double> frame = move(numbers, camera_frame(camera));
  Camera moved = camera;
  if (camera.type == Camera::Type::pinhole) return turned_to(moved, frame);
  const bool orbits = camera.type == Camera::Type::orbit;
  const double before = orbits ? *camera.distance : norm(*camera.target - camera.position);
  const double distance = std::max(before + numbers[5], before / 10);
  if (orbits) {
    const auto [yaw, pitch] = orbit_angles(camera.up_axis, frame.front);
    moved.yaw = settled_angle(yaw, camera.yaw);
    moved.pitch = settled_angle(pitch, camera.pitch);
    moved.distance = distance;
    moved.center = settled(frame.eye + frame.front * distance, *camera.center, distance);
  } else {
    moved.position = settled(frame.eye, camera.position, distance);
    moved.target = settled(frame.eye + frame.front * distance, *camera.target, distance);
  }
  moved.roll = settled_angle(turned_to(moved, frame).roll, camera.roll);
  return moved;
}

Affine RigidMotion::affine(const Numbers<double>& numbers) const {
  Affine map{.origin = move(numbers, Vec3d{})};
  for (Vec3d& axis : map.axes) axis = turn(numbers, axis);
  return map;
}

}  // namespace diffdvr
