#include "render/camera_rays.hpp"

#include <algorithm>

namespace diffdvr {

namespace {

/// Of the whole image.
Lens whole_lens(const View& view) {
  const Camera& camera = view.camera;
  if (camera.type == Camera::Type::pinhole) {
    const auto& k = camera.intrinsics;  // the camera's y points down
    const Affine to_pixels{{{{k[0].x, k[1].x, 0}, {-k[0].y, -k[1].y, 0}, {0, 0, 1}}}, {k[0].z, k[1].z, 0}};
    const Affine from_pixels = to_pixels.inverse();
    return {from_pixels.point(Vec3d{(view.width - 1) / 2.0, (view.height - 1) / 2.0, 0}), from_pixels.axes[0],
            from_pixels.axes[1], false};
  }
  const double pixel =
      camera.orthographic_height.value_or(2 * std::tan(camera.fov / 2 * radians_per_degree)) / view.height;
  return {{}, {pixel, 0, 0}, {0, camera.flip_vertical ? pixel : -pixel, 0}, camera.orthographic_height.has_value()};
}

}  // namespace

bool has_rigid_parameters(const Camera& camera) { return camera.type == Camera::Type::pinhole || camera.is_scanner; }

CameraParameters<double> camera_parameters(const Camera& camera) {
  if (has_rigid_parameters(camera)) return {};
  const bool orbits = camera.type == Camera::Type::orbit;
  const Vec3d eye = orbits ? Vec3d{camera.yaw, camera.pitch, camera.distance.value()} : camera.position;
  const Vec3d target = (orbits ? camera.center : camera.target).value();
  return {eye.x, eye.y, eye.z, target.x, target.y, target.z, camera.roll};
}

int camera_columns(ViewSpan views) { return std::ranges::all_of(views, has_rigid_parameters, &View::camera) ? 6 : 7; }

bool is_angle(const Camera& camera, std::size_t parameter) {
  if (has_rigid_parameters(camera)) return parameter < 3;
  return parameter == 6 || (camera.type == Camera::Type::orbit && parameter < 2);
}

CameraFrame<double> camera_frame(const Camera& camera) {
  if (camera.type == Camera::Type::pinhole) {
    const auto& rows = camera.rotation;
    return {-Affine{rows}.vector(camera.translation), rows[0], -rows[1], rows[2]};
  }
  Camera own = camera;
  own.is_scanner = false;
  return aimed_frame(own, camera_parameters(own));
}

Lens lens_of(const View& view) {
  const auto [middle, per_x, per_y, is_parallel] = whole_lens(view);
  const Crop& crop = view.crop;
  const double x = crop.first_column + (crop.columns * crop.bin - view.width) / 2.0;
  const double y = crop.first_row + (crop.rows * crop.bin - view.height) / 2.0;
  return {middle + per_x * x + per_y * y, per_x * crop.bin, per_y * crop.bin, is_parallel};
}

GridFrame::GridFrame(const Affine& index_to_world, const Size3& nodes)
    : size(nodes),
      world_to_index(index_to_world.inverse()),
      center(index_to_world.point(last_node(nodes) / 2)),
      spacing(index_to_world.shortest_axis()),
      diameter(index_to_world.longest_diagonal(last_node(nodes))) {}

HalfSpace kept_by(const ClipPlane& plane, const GridFrame& grid) {
  const auto [x, y, z] = grid.world_to_index.inverse().axes;
  const Vec3d outward = unit(plane.normal), normal = unit(Vec3d{dot(x, outward), dot(y, outward), dot(z, outward)});
  // A plane far from the grid cuts all or nothing, and must not overflow a float.
  const double far = 2 * norm(last_node(grid.size));
  return {narrow<float>(normal),
          static_cast<float>(std::clamp(dot(normal, grid.world_to_index.point(plane.point)), -far, far))};
}

}  // namespace diffdvr
