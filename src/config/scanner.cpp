#include "config/scanner.hpp"

#include <cmath>

#include "core/error.hpp"

namespace diffdvr {
namespace {

constexpr Vec3d z_axis{0, 0, 1};

/// `out` points from the axis to the source, and `right` along the detector's rows before any tilt.
Camera cone_camera(const Scanner& scanner, const RenderSettings& image, const Vec3d& out, const Vec3d& right) {
  const double cosine = std::cos(scanner.detector_tilt * radians_per_degree);
  const double sine = std::sin(scanner.detector_tilt * radians_per_degree);
  const auto [u, v] = scanner.detector_offset;
  const double focal = (scanner.source_distance + scanner.detector_distance) / scanner.pixel_size;
  const double column = (image.width - 1) / 2.0 - (u * cosine + v * sine) / scanner.pixel_size;
  const double row = (image.height - 1) / 2.0 + (v * cosine - u * sine) / scanner.pixel_size;
  const Vec3d source = out * scanner.source_distance - right * scanner.axis_offset;
  Camera camera{.type = Camera::Type::pinhole, .target = -right * scanner.axis_offset, .is_scanner = true};
  camera.intrinsics = {{{focal, 0, column}, {0, focal, row}, {0, 0, 1}}};
  camera.rotation = {right * cosine + z_axis * sine, right * sine - z_axis * cosine, -out};
  for (int axis = 0; axis < 3; ++axis) camera.translation[axis] = -dot(camera.rotation[axis], source);
  camera.fov = 2 * std::atan(image.height / (2 * focal)) / radians_per_degree;
  return camera;
}

Camera parallel_camera(const Scanner& scanner, const RenderSettings& image, const Vec3d& out, const Vec3d& right) {
  const auto [u, v] = scanner.detector_offset;
  const Vec3d middle = right * (u - scanner.axis_offset) + z_axis * v;
  return {.type = Camera::Type::look_at,
          .position = middle + out * scanner.clearance,
          .target = middle,
          .is_scanner = true,
          .orthographic_height = scanner.pixel_size * image.height,
          .roll = scanner.detector_tilt};
}

}  // namespace

double magnification(const Views& views) {
  return views.type == Views::Type::cone_beam ? 1 + views.scanner.detector_distance / views.scanner.source_distance : 1;
}

std::vector<Camera> scanner_cameras(const SceneFile& scene) {
  const Views& views = scene.views.value();
  if (views.scanner.axis_offset_is_auto) {
    throw InputError(
        R"({}: views.axis_offset: "auto" is only for commands that read reference.projections; give a number)",
        scene.path.string());
  }
  const auto camera = views.type == Views::Type::cone_beam ? cone_camera : parallel_camera;
  std::vector<Camera> cameras;
  cameras.reserve(views.scanner.angles.size());
  for (const double angle : views.scanner.angles) {
    const double cosine = std::cos(angle * radians_per_degree), sine = std::sin(angle * radians_per_degree);
    cameras.push_back(camera(views.scanner, scene.render, {cosine, sine, 0}, {-sine, cosine, 0}));
  }
  return cameras;
}

}  // namespace diffdvr
