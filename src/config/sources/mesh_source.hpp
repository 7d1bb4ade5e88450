// From a scene file's `meshes` to triangles in the world, and back.
#pragma once

#include "config/scene_file.hpp"

namespace diffdvr {

/// Reads them, and places them along with the volume, if there is one. Errors name the key.
std::vector<PlacedMesh> load_meshes(const SceneFile& scene, const PlacedVolume* volume);

/// Winds each outward. Throws unless it is closed, which `use` needs.
void require_closed(std::vector<PlacedMesh>& meshes, const SceneFile& scene, std::string_view use);

/// From the coordinates that a mesh's `matrix` leads to.
Affine meshes_to_world(const VolumeSettings& settings, const PlacedVolume& volume);

/// The file with the matrices that put its meshes where the scene has them.
SceneFile with_matrices(SceneFile file, const Scene& scene);

}  // namespace diffdvr
