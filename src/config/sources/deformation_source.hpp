// From a scene file's `deformation` to bones and weights, and back.
#pragma once

#include "config/scene_file.hpp"

namespace diffdvr {

/// Fills in the bones that the scene file leaves out, and their centers.
Deformation load_deformation(SceneFile& scene, const PlacedVolume& volume, std::vector<std::string>& warnings);

/// The file with the scene's rotations and translations.
SceneFile with_bones(SceneFile file, const Scene& scene);

/// The file with its weights in this `.npy`, in place of any labels.
SceneFile with_weights_file(SceneFile file, const std::filesystem::path& path);

/// Its name, or else its label or its place in the list.
std::string bone_title(const DeformationSettings& settings, std::size_t bone);

}  // namespace diffdvr
