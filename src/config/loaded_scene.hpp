// From a scene file to the scene that it describes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/sources/sources.hpp"

namespace diffdvr {

struct LoadedScene {
  Scene scene;
  /// With all that it left to its volume filled in: the range, the transfer function, and each camera's distance,
  /// centre or target. A preset has become its points, and the original DiffDVR's placement and step a box and a step.
  SceneFile file;
  std::vector<std::filesystem::path> preset_files;
  std::vector<std::string> warnings;  ///< about what had to be left out

  std::vector<std::filesystem::path> input_files() const;
};

/// Throws if the file and the volume do not go together, as with colours under a transfer function for densities.
LoadedScene load_scene(const SceneFile& file);
LoadedScene load_scene(const SceneFile& file, Sources& sources);
/// With this volume in place of the file's.
LoadedScene load_scene(SceneFile file, PlacedVolume volume);
LoadedScene load_scene(SceneFile file, const std::shared_ptr<const PlacedVolume>& volume, Sources& sources);

/// Whether loading takes the plane of a slice, or the direction of the light, from the camera.
bool follows_camera(const RenderSettings& render);
/// Gives it a camera as a file has it. What `follows_camera` stays as it was.
void set_camera(LoadedScene& loaded, const Camera& camera);

/// The file with the values of `scene`, all but its voxels and its vertices.
SceneFile with_values(SceneFile file, const Scene& scene);

/// Fills in the camera's distance, centre or target, so that an image of this width / height holds the whole volume
/// from any side. Throws if the camera has no direction or no top.
Camera resolve_camera(Camera camera, const PlacedVolume& volume, double aspect);

}  // namespace diffdvr
