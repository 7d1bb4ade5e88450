#include "config/sources/mesh_source.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/mesh/mesh_file.hpp"
#include "scene/mesh/orientation.hpp"

namespace diffdvr {
namespace {

PlacedMesh load_mesh(const MeshSettings& settings, const Affine& to_world, bool shows_colors) {
  constexpr double max_coordinate = 1e12;  // areas squared must fit in floats
  Mesh mesh = read_mesh(settings.file, settings.color || !shows_colors ? MeshColors::ignored : MeshColors::read);
  if (settings.color) std::ranges::fill(mesh.colors, vec3<float>(*settings.color));
  const Affine map = to_world * settings.matrix;
  for (Vec3d& vertex : mesh.vertices) {
    vertex = map.point(vertex);
    if (norm(vertex) <= max_coordinate) continue;
    throw InputError("{}: a vertex lies {:.3g} from the world's origin, and the limit is {:g}; scale it with `matrix`",
                     settings.file.string(), norm(vertex), max_coordinate);
  }
  return {std::make_shared<const Mesh>(std::move(mesh)), map, settings.opacity, settings.absorption};
}

}  // namespace

Affine meshes_to_world(const VolumeSettings& settings, const PlacedVolume& volume) {
  const bool is_as_they_are = volume.is_stand_in || settings.box || settings.placement == Placement::original ||
                              settings.placement == Placement::world;
  return is_as_they_are ? Affine() : volume.index_to_world * volume.index_to_file.inverse();
}

std::vector<PlacedMesh> load_meshes(const SceneFile& scene, const PlacedVolume* volume) {
  std::vector<PlacedMesh> meshes;
  if (!scene.meshes) return meshes;
  const Affine to_world = volume == nullptr ? Affine() : meshes_to_world(scene.volume, *volume);
  for (const MeshSettings& settings : *scene.meshes) {
    meshes.push_back(within(fmt::format("meshes[{}].file", meshes.size()),
                            [&] { return load_mesh(settings, to_world, !is_xray(scene.render.mode)); }));
  }
  if (is_xray(scene.render.mode)) require_closed(meshes, scene, "an X-ray");
  return meshes;
}

void require_closed(std::vector<PlacedMesh>& meshes, const SceneFile& scene, std::string_view use) {
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    Mesh mesh = *meshes[i].mesh;
    if (const std::int64_t open = orient_outward(mesh); open > 0) {
      throw InputError(
          "meshes[{}].file: {}: the mesh is not closed, as {} of its edges lie on a border, so it has no inside for "
          "{}; "
          "fill its holes",
          i, scene.meshes.value()[i].file.string(), open, use);
    }
    meshes[i].mesh = std::make_shared<const Mesh>(std::move(mesh));
  }
}

SceneFile with_matrices(SceneFile file, const Scene& scene) {
  const Affine to_world = meshes_to_world(file.volume, *scene.volume);
  for (std::size_t i = 0; file.meshes && i < file.meshes->size(); ++i) {
    Affine& matrix = (*file.meshes)[i].matrix;
    const Affine& found = scene.meshes[i].file_to_world;
    if (to_world * matrix != found) matrix = to_world.inverse() * found;  // one that has not moved keeps its digits
  }
  return file;
}

}  // namespace diffdvr
