#include "render/shading.hpp"

#include <algorithm>
#include <cmath>

namespace diffdvr {
namespace {

/// Shading is at half strength where the density changes by this much over the box's diameter. Tied to the box and
/// not to a cell, it leaves the picture the same at any resolution.
constexpr double half_strength_slope = 0.5;

}  // namespace

ShadingView shading_view(const Shading& shading, const GridFrame& grid, double value_per_density) {
  ShadingView view{.is_on = shading.is_on,
                   .ambient = static_cast<float>(shading.ambient),
                   .diffuse = static_cast<float>(shading.diffuse),
                   .specular = static_cast<float>(shading.specular),
                   .shininess = shading.shininess,
                   .min_cosine = std::exp2(-30.0F / static_cast<float>(shading.shininess)),
                   .headlight = shading.light ? 0.0F : 1.0F,
                   .light = narrow<float>(shading.light ? unit(*shading.light) : Vec3d{})};
  const double scale = grid.diameter / (half_strength_slope * value_per_density);
  const auto [x, y, z] = grid.world_to_index.inverse().axes;
  for (int axis = 0; axis < 3; ++axis) {
    view.gradient_to_world[axis] = narrow<float>(grid.world_to_index.axes[axis] * scale);
    view.index_to_world[axis] = narrow<float>(Vec3d{x[axis], y[axis], z[axis]});
  }
  return view;
}

float max_lighting_gain(const RenderJob<float>& job) {
  return job.is_shaded() ? std::max(1.0F, job.shading.ambient + job.shading.diffuse) : 1;
}

float max_lit_color(const RenderJob<float>& job, float max_color) {
  return max_color * max_lighting_gain(job) + (job.is_shaded() ? job.shading.specular : 0);
}

float lit_variation(const ShadingView& shading, float max_color) {
  return max_color * (1 + shading.ambient + 2 * shading.diffuse) +
         shading.specular * (1 + std::sqrt(static_cast<float>(shading.shininess)));
}

float gradient_stretch(const ShadingView& shading) {
  float squares = 0;
  for (const Triple<float>& row : shading.gradient_to_world) squares += dot(vec3<float>(row), vec3<float>(row));
  return std::sqrt(squares);
}

}  // namespace diffdvr
