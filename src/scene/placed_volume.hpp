#pragma once

#include <array>
#include <string>
#include <vector>

#include "io/volume/volume.hpp"
#include "scene/scene.hpp"

namespace diffdvr {

/// A volume as a scene sees it: finite densities, somewhere in the world.
struct PlacedVolume {
  Size3 size;
  int channels = 1;
  Voxels voxels;
  /// density = offset + scale * stored value. Float voxels already hold densities, or colours: scale 1, offset 0.
  double scale = 1, offset = 0;
  Range range;  ///< the physical values of densities 0 and 1
  Affine index_to_world;
  Affine index_to_file;  ///< to the file's own coordinates, whatever the placement
  std::vector<std::string> warnings;
  std::string length_unit;     ///< of the file, as in `Volume`
  bool is_anatomical = false;  ///< the file says how a patient lies in it
  bool is_hounsfield = false;  ///< its physical values are those of a CT scan
  /// The voxels that hold no measurement, and so have density 0. Empty if there are none.
  std::vector<bool> is_missing;

  /// From the first node to the last along each index axis, in the world.
  Vec3d edges() const;
  /// Of the box, in the world.
  std::array<Vec3d, 8> corners() const;
  /// The length in the world of the file's unit of length.
  double file_unit() const;
};

/// Reads or makes the scene's volume, and places it. Errors name the scene and the key.
PlacedVolume load_volume(const Scene& scene);

/// Places a volume that is already in memory.
PlacedVolume place_volume(Volume volume, const VolumeSettings& settings);

/// Fills in what the scene left to its volume: the range, the transfer function, and each camera's distance, centre
/// or target; a preset becomes its points, and the original DiffDVR's placement and step become a `box` and a `step`.
/// Throws if the two do not go together, as with colours under a transfer function for densities.
Scene resolve_scene(Scene scene, const PlacedVolume& volume);

/// Fills in the camera's distance, centre or target, so that an image of this width / height holds the whole volume
/// from any side. Throws if the camera has no direction or no top.
Camera resolve_camera(Camera camera, const PlacedVolume& volume, double aspect);

/// A function that hides the volume's background and shows the rest, whatever its size in the world.
TransferFunction default_transfer_function(const PlacedVolume& volume);

/// The colour and absorption at a physical value, for any type but `preshaded`.
TransferEntry transfer_at(const TransferFunction& function, const Range& range, double value);

/// The same function with its positions as densities.
TransferFunction in_density_units(TransferFunction function, const Range& range);

}  // namespace diffdvr
