// What follows from a scene's layers; scene.hpp declares it.
#include <algorithm>
#include <cmath>

#include "scene/scene.hpp"

namespace diffdvr {
namespace {

std::optional<std::string> own_key_that_needs_stack(const Scene& scene) {
  const RenderSettings& render = scene.render;
  const Shading& shading = render.shading;
  const bool marches = !is_projection(render.mode), is_lit = shading.is_on && render.mode == Mode::composite;
  for (const auto& [key, is_set] :
       {std::pair("layers", !scene.layers.empty()),
        {"volume.mask", scene.mask.has_value()},
        {"volume.filter", scene.filter == Filter::cubic},
        {"transfer_function.type", scene.transfer_function.type == TransferFunction::Type::labels},
        {"transfer_function.gradient_opacity", marches && !scene.transfer_function.gradient_opacity.empty()},
        {"render.mode", !marches && (scene.volume->has_colors() || scene.preshade)},
        {"render.preintegrate", marches && render.preintegrate},
        {"render.shading.model", is_lit && shading.model != Shading::Model::blinn_phong},
        {"render.shading.shadows", is_lit && shading.shadows > 0},
        {"render.shading.occlusion", is_lit && shading.occlusion > 0},
        {"render.shading.flat_cuts", is_lit && shading.flat_cuts}}) {
    if (is_set) return key;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Layer> all_layers(const Scene& scene) {
  std::vector<Layer> all{{.volume = scene.volume,
                          .filter = scene.filter,
                          .preshade = scene.preshade,
                          .mask = scene.mask,
                          .transfer_function = scene.transfer_function}};
  all.insert(all.end(), scene.layers.begin(), scene.layers.end());
  return all;
}

PlacedVolume enclosing_grid(const PlacedVolume& volume, std::span<const Layer> layers) {
  constexpr double rounding = 1e-3;  // of a node; a file holds its geometry in floats
  const Affine to_nodes = volume.index_to_world.inverse();
  Vec3d low, high = last_node(volume.size);
  for (const Layer& layer : layers) {
    for (const Vec3d& corner : layer.volume->corners()) {
      const Vec3d node = to_nodes.point(corner);
      for (int axis = 0; axis < 3; ++axis) {
        if (node[axis] < low[axis] - rounding) low[axis] = node[axis];
        if (node[axis] > high[axis] + rounding) high[axis] = node[axis];
      }
    }
  }
  constexpr double most_cells = 1 << 16;
  PlacedVolume box = volume.with_voxels({});
  Affine to_main{.origin = low};
  for (int axis = 0; axis < 3; ++axis) {
    const double length = high[axis] - low[axis];
    const double cells = std::min(std::ceil(length), std::max(most_cells, last_node(volume.size)[axis]));
    box.size[axis] = static_cast<std::int64_t>(cells) + 1;
    to_main.axes[axis][axis] = length / cells;
  }
  box.index_to_world = volume.index_to_world * to_main;
  box.index_to_file = volume.index_to_file * to_main;
  return box;
}

double smallest_spacing(const Scene& scene) {
  double spacing = scene.volume->index_to_world.shortest_axis();
  for (const Layer& layer : scene.layers) spacing = std::min(spacing, layer.volume->index_to_world.shortest_axis());
  return spacing;
}

std::optional<std::string> key_that_needs_stack(const Scene& scene) {
  return scene.volume->is_stand_in ? std::nullopt : own_key_that_needs_stack(scene);
}

std::optional<std::string> key_that_needs_one_piece(const Scene& scene) {
  if (!scene.meshes.empty()) return "meshes";
  return scene.deformation ? "deformation" : key_that_needs_stack(scene);
}

}  // namespace diffdvr
