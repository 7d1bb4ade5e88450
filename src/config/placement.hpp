// From a scene file's `volume` section to densities in the world.
#pragma once

#include "config/scene_file.hpp"

namespace diffdvr {

/// Reads or makes the scene's volume, and places it. Errors name the scene and the key.
PlacedVolume load_volume(const SceneFile& scene);

/// Whether the scene gives the volume's values, and not just its size.
bool has_voxels(const SceneFile& scene);

/// What `load_volume` gives for a scene without voxels, less the array of zeros.
PlacedVolume place_grid(const SceneFile& scene);

/// The scene's, but with the filter that keeps labels whole if its function is for labels.
VolumeSettings settings_for_placing(const SceneFile& scene);

/// Places a volume that is already in memory.
PlacedVolume place_volume(Volume volume, const VolumeSettings& settings);
/// The same for a slab of one, of which these are known.
PlacedVolume place_volume(Volume volume, const VolumeSettings& settings, const Range& range, bool is_ct);
/// Of a scene that gives none, from the least and the greatest value.
Range range_for_values(const Range& values);

/// From a file's node indices to its own coordinates.
Affine index_to_file(const Volume& volume);

}  // namespace diffdvr
