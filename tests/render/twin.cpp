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

/// Calls `add(node, weight)` for the nodes around a position.
template <class Add>
void each_corner(const Twin& twin, const Vec3d& position, Add add) {
  for (int corner = 0; corner < 8; ++corner) {
    Size3 node;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const auto last = static_cast<double>(twin.size[axis] - 1);
      double at = std::clamp(position[axis], 0.0, last);
      if (twin.scene.filter == Filter::nearest) at = std::round(at);
      node[axis] = static_cast<std::int64_t>(std::min(std::floor(at), last - 1)) + (corner >> axis & 1);
      weight *= 1 - std::abs(at - static_cast<double>(node[axis]));
    }
    add(node, weight);
  }
}

std::int64_t index_of(const Twin& twin, const Size3& node) {
  return (node.z * twin.size.y + node.y) * twin.size.x + node.x;
}

double density_at(const Twin& twin, const Vec3d& position) {
  double density = 0;
  each_corner(twin, position,
              [&](const Size3& node, double weight) { density += weight * twin.values[index_of(twin, node)]; });
  return density;
}

Color sample(const Twin& twin, const Vec3d& position) {
  const TransferFunction& function = twin.scene.transfer_function;
  const bool has_colors = function.type == TransferFunction::Type::preshaded;
  if (!has_colors && !twin.scene.preshade) return shade(function, density_at(twin, position));
  Color color{};
  each_corner(twin, position, [&](const Size3& node, double weight) {
    const double* value = &twin.values[(has_colors ? 4 : 1) * index_of(twin, node)];
    add(color, has_colors ? Color{value[0], value[1], value[2], value[3]} : shade(function, *value), weight);
  });
  return color;
}

/// In the world, times the box's longest diagonal.
Vec3d gradient_at(const Twin& twin, const Vec3d& position) {
  Vec3d by_index;
  each_corner(twin, position, [&](const Size3& node, double weight) {
    for (int axis = 0; axis < 3; ++axis) {
      Size3 low = node, high = node;
      low[axis] = std::max<std::int64_t>(node[axis] - 1, 0);
      high[axis] = std::min(node[axis] + 1, twin.size[axis] - 1);
      const double rise = twin.values[index_of(twin, high)] - twin.values[index_of(twin, low)];
      by_index[axis] += weight * rise / static_cast<double>(high[axis] - low[axis]);
    }
  });
  const auto [a, b, c] = twin.index_to_world.axes;
  const Vec3d last = last_node(twin.size), x = a * last.x, y = b * last.y, z = c * last.z;
  const double diagonal = std::max({norm(x + y + z), norm(x + y - z), norm(x - y + z), norm(x - y - z)});
  return (cross(b, c) * by_index.x + cross(c, a) * by_index.y + cross(a, b) * by_index.z) *
         (diagonal / dot(a, cross(b, c)));
}

Color lit(Color color, const Shading& shading, const Vec3d& gradient, const Vec3d& to_eye) {
  if (norm(gradient) == 0) return color;
  const Vec3d normal = unit(gradient), light = unit(shading.light.value_or(to_eye));
  const double relief = dot(gradient, gradient) / (dot(gradient, gradient) + 0.25);
  const double highlight = shading.specular * std::pow(std::abs(dot(normal, unit(light + to_eye))), shading.shininess);
  for (int channel = 0; channel < 3; ++channel) {
    const double full = color[channel] * (shading.ambient + shading.diffuse * std::abs(dot(normal, light))) + highlight;
    color[channel] = std::lerp(color[channel], full, relief);
  }
  return color;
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

/// As in OpenCV: (column, row, 1) is a multiple of K (R x + t).
WorldRay pinhole_ray(const Camera& camera, double column, double row) {
  const auto& k = camera.intrinsics;
  const double y = (row - k[1].z) / k[1].y, x = (column - k[0].z - k[0].y * y) / k[0].x;
  const auto to_world = [&](const Vec3d& v) {
    return camera.rotation[0] * v.x + camera.rotation[1] * v.y + camera.rotation[2] * v.z;
  };
  return {-to_world(camera.translation), unit(to_world({x, y, 1}))};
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
  for (const auto& [point, normal] : twin.scene.clip) {
    const double crossing = dot(point - ray.origin, normal) / dot(ray.direction, normal);
    if (dot(ray.direction, normal) < 0) enter = std::max(enter, crossing);
    if (dot(ray.direction, normal) > 0) leave = std::min(leave, crossing);
  }
  const double step = settings.step * twin.index_to_world.shortest_axis();
  Color pixel{};
  double transmittance = 1;
  if (settings.mode == Mode::mip && enter <= leave) {
    double greatest = -1e300;
    for (int i = 0; enter + i * step <= leave; ++i)
      greatest = std::max(greatest, density_at(twin, origin + direction * (enter + i * step)));
    const Color color = shade(twin.scene.transfer_function, greatest);
    const double alpha = settings.projection_distance ? -std::expm1(-color[3] * *settings.projection_distance) : 1;
    add(pixel, {color[0], color[1], color[2], 1}, alpha);
    transmittance = 1 - alpha;
  }
  if (is_xray(settings.mode)) {
    double depth = 0;
    for (int i = 0; enter + i * step < leave; ++i) {
      const double t = enter + i * step;
      depth += sample(twin, origin + direction * t)[3] * std::min(step, leave - t);
    }
    const double grey = settings.mode == Mode::xray ? depth : std::exp(-depth);
    return {grey, grey, grey, 1};
  }
  for (int i = 0; settings.mode == Mode::composite && enter + i * step <= leave && transmittance >= 1e-5; ++i) {
    const double t = enter + i * step;
    Color color = sample(twin, origin + direction * t);
    if (settings.shading.is_on)
      color = lit(color, settings.shading, gradient_at(twin, origin + direction * t), -ray.direction);
    const double depth = color[3] * (settings.last_step == LastStep::full ? step : std::min(step, leave - t));
    const double alpha = settings.blending == Blending::alpha ? std::min(1.0, depth) : -std::expm1(-depth);
    add(pixel, {color[0], color[1], color[2], 1}, transmittance * alpha);
    transmittance *= 1 - alpha;
  }
  if (const auto& back = settings.background) add(pixel, {back->x, back->y, back->z, 1}, transmittance);
  return pixel;
}

}  // namespace

Twin::Twin(const Scene& loaded)
    : scene(loaded), size(loaded.volume->size), index_to_world(loaded.volume->index_to_world) {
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
      const bool is_pinhole = scene.camera.type == Camera::Type::pinhole;
      all.push_back(
          trace(*this, is_pinhole ? pinhole_ray(scene.camera, column, row) : camera_ray(scene.camera, sx, sy)));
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
