#include "render/twin.hpp"

#include <algorithm>
#include <cmath>

namespace diffdvr::test {
namespace {

using Color = Twin::Color;

void add(Color& sum, const Color& color, double weight) {
  for (int channel = 0; channel < 4; ++channel) sum[channel] += weight * color[channel];
}

Color shade(const TransferFunction& function, double density) {
  using enum TransferFunction::Type;
  const auto& entries = function.entries;
  const auto color = [&](std::size_t i) {
    return Color{entries[i].color.x, entries[i].color.y, entries[i].color.z, entries[i].absorption};
  };
  const auto place = [&](std::size_t i) {
    return function.type == texture ? (static_cast<double>(i) + 0.5) / static_cast<double>(entries.size())
                                    : entries[i].density;
  };
  Color sum{};
  if (function.type == identity) {
    add(sum, {function.color, function.color, function.color, function.absorption}, std::clamp(density, 0.0, 1.0));
  } else if (function.type == gaussian) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      add(sum, color(i), std::exp(-std::pow((density - place(i)) / entries[i].width, 2) / 2));
    }
  } else {
    std::size_t next = 0;
    while (next < entries.size() && place(next) <= density) ++next;
    if (next == 0 || next == entries.size()) return color(next == 0 ? 0 : next - 1);
    const double share = (density - place(next - 1)) / (place(next) - place(next - 1));
    add(sum, color(next - 1), 1 - share);
    add(sum, color(next), share);
  }
  return sum;
}

Color sample(const Twin& twin, const Vec3d& position) {
  const TransferFunction& function = *twin.scene.transfer_function;
  const bool has_colors = function.type == TransferFunction::Type::preshaded;
  Color color{};
  double density = 0;
  for (int corner = 0; corner < 8; ++corner) {
    std::int64_t index = 0;
    double weight = 1;
    for (int axis = 2; axis >= 0; --axis) {
      const auto last = static_cast<double>(twin.size[axis] - 1);
      double at = std::clamp(position[axis], 0.0, last);
      if (twin.scene.volume.filter == Filter::nearest) at = std::round(at);
      const double node = std::min(std::floor(at), last - 1) + (corner >> axis & 1);
      weight *= 1 - std::abs(at - node);
      index = index * twin.size[axis] + static_cast<std::int64_t>(node);
    }
    const double* value = &twin.values[has_colors ? 4 * index : index];
    if (has_colors) add(color, {value[0], value[1], value[2], value[3]}, weight);
    if (!has_colors && twin.scene.volume.preshade) add(color, shade(function, *value), weight);
    density += weight * *value;
  }
  return has_colors || twin.scene.volume.preshade ? color : shade(function, density);
}

struct WorldRay {
  Vec3d origin, direction;
};

WorldRay camera_ray(const Camera& camera, double sx, double sy) {
  Vec3d eye = camera.position, up = camera.up;
  const Vec3d target = camera.type == Camera::Type::orbit ? *camera.center : *camera.target;
  if (camera.type == Camera::Type::orbit) {
    const int axis = static_cast<int>(camera.up_axis) / 2, down = static_cast<int>(camera.up_axis) % 2;
    const double yaw = camera.yaw * radians_per_degree, pitch = camera.pitch * radians_per_degree;
    Vec3d a, b;
    up = {};
    up[axis] = down == 1 ? -1 : 1;
    a[(axis + 1 + down) % 3] = b[(axis + 2 - down) % 3] = 1;
    eye =
        target + ((a * std::cos(yaw) + b * std::sin(yaw)) * std::cos(pitch) + up * std::sin(pitch)) * *camera.distance;
  }
  const Vec3d front = unit(target - eye), right = unit(cross(front, up)), top = cross(right, front);
  const double cos = std::cos(camera.roll * radians_per_degree), sin = std::sin(camera.roll * radians_per_degree);
  const Vec3d offset = (right * cos + top * sin) * sx + (top * cos - right * sin) * (camera.flip_vertical ? -sy : sy);
  if (camera.orthographic_height) return {eye + offset * (*camera.orthographic_height / 2), front};
  return {eye, unit(front + offset * std::tan(camera.fov * radians_per_degree / 2))};
}

Color trace(const Twin& twin, const WorldRay& ray) {
  const RenderSettings& settings = twin.scene.render;
  const Affine to_index = twin.index_to_world.inverse();
  const Vec3d origin = to_index.point(ray.origin), direction = to_index.vector(ray.direction);
  double enter = 0, leave = 1e300;
  for (int axis = 0; axis < 3; ++axis) {
    const double a = -origin[axis] / direction[axis],
                 b = a + static_cast<double>(twin.size[axis] - 1) / direction[axis];
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }
  const double step = settings.step * twin.index_to_world.shortest_axis();
  Color pixel{};
  double transmittance = 1;
  for (int i = 0; enter + i * step <= leave && transmittance >= 1e-5; ++i) {
    const double t = enter + i * step;
    const Color color = sample(twin, origin + direction * t);
    const double depth = color[3] * (settings.last_step == LastStep::full ? step : std::min(step, leave - t));
    const double alpha = settings.blending == Blending::alpha ? std::min(1.0, depth) : -std::expm1(-depth);
    add(pixel, {color[0], color[1], color[2], 1}, transmittance * alpha);
    transmittance *= 1 - alpha;
  }
  if (const auto& back = settings.background) add(pixel, {back->x, back->y, back->z, 1}, transmittance);
  return pixel;
}

}  // namespace

Twin::Twin(const LoadedScene& loaded)
    : scene(loaded.scene), size(loaded.volume->size), index_to_world(loaded.volume->index_to_world) {
  const auto widen = [&](const auto& voxels) {
    for (const auto voxel : voxels) values.push_back(loaded.volume->offset + loaded.volume->scale * voxel);
  };
  std::visit(widen, loaded.volume->voxels);
}

std::vector<Color> Twin::pixels() const {
  const double width = scene.render.width, height = scene.render.height;
  std::vector<Color> all;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const double sx = ((2 * column + 1) / width - 1) * width / height, sy = 1 - (2 * row + 1) / height;
      all.push_back(trace(*this, camera_ray(scene.camera, sx, sy)));
    }
  }
  return all;
}

Image Twin::image() const {
  Image result(scene.render.width, scene.render.height);
  float* next = result.pixels.data();
  for (const Color& pixel : pixels()) next = std::ranges::copy(pixel, next).out;
  return result;
}

}  // namespace diffdvr::test
