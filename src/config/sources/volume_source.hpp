// What a scene file's `volume` section names, in its own values, and with the geometry that the section gives it.
#pragma once

#include "config/scene_file.hpp"
#include "neural/network.hpp"

namespace diffdvr {

/// Of settings that are `is_neural`. Throws on a key that needs voxels.
NeuralVolume read_network(const VolumeSettings& settings);

/// Of settings that have a `file`; not yet downsampled. A network gives its values at the nodes.
Volume read_volume_file(const VolumeSettings& settings);

/// The same of any scene. Errors name the key.
Volume source_volume(const SceneFile& scene);

/// With the spacing, the origin and the directions that the settings give in place of its own.
Volume with_geometry(Volume volume, const VolumeSettings& settings);

}  // namespace diffdvr
