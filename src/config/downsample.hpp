// A scene's `volume.downsample`: the mean of the voxels that are not missing or, of labels, the commonest in its own
// type. The function for a bare factor is declared beside `Volume`.
#pragma once

#include "config/scene_file.hpp"

namespace diffdvr {

/// By the settings' factor. Their filter may declare the values labels; if they only seem to be, it adds a warning.
Volume downsample(Volume volume, const VolumeSettings& settings);

}  // namespace diffdvr
