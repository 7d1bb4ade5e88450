#include "scene/scene.hpp"

#include <cmath>

namespace diffdvr {
namespace {

/// The orbit through a `look_at` camera's eye, about the axis nearest its `up`.
Camera as_orbit(Camera camera) {
  if (camera.type == Camera::Type::orbit) return camera;
  int axis = 2;
  for (const int other : {1, 0}) {
    if (std::abs(camera.up[other]) > std::abs(camera.up[axis])) axis = other;
  }
  const bool down = camera.up[axis] < 0;
  const Vec3d offset = camera.position - camera.target.value_or(Vec3d{});
  const double next = offset[(axis + 1) % 3], last = offset[(axis + 2) % 3];
  camera.type = Camera::Type::orbit;
  camera.up_axis = static_cast<UpAxis>(2 * axis + (down ? 1 : 0));
  camera.center = camera.target;
  camera.distance = norm(offset);
  camera.yaw = (down ? std::atan2(next, last) : std::atan2(last, next)) / radians_per_degree;
  camera.pitch = std::atan2(down ? -offset[axis] : offset[axis], std::hypot(next, last)) / radians_per_degree;
  return camera;
}

}  // namespace

std::vector<Camera> view_cameras(const Scene& scene) {
  if (!scene.views) return {scene.camera};
  if (scene.views->type == Views::Type::list) return scene.views->cameras;
  const int count = scene.views->count;
  const double golden_angle = 180 * (3 - std::sqrt(5.0));
  std::vector<Camera> cameras(count, as_orbit(scene.camera));
  for (int i = 0; i < count; ++i) {
    if (scene.views->type == Views::Type::orbit) {
      cameras[i].yaw += 360.0 * i / count;
    } else {
      cameras[i].yaw = std::fmod((i + 1) * golden_angle, 360);
      cameras[i].pitch = std::asin(2.0 * (i + 1) / (count + 1) - 1) / radians_per_degree;
    }
  }
  return cameras;
}

std::vector<std::filesystem::path> input_files(const Scene& scene) {
  std::vector<std::filesystem::path> files;
  if (!scene.path.empty()) files.push_back(scene.path);
  if (scene.volume.file) files.push_back(scene.volume.file->path);
  if (const auto& reference = scene.reference) {
    for (const auto& file : {reference->image, reference->views, reference->scene, reference->mask}) {
      if (file) files.push_back(*file);
    }
  }
  return files;
}

}  // namespace diffdvr
