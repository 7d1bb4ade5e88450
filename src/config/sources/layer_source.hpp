// The files that lie in the world of a scene's main volume: its layers, and masks.
#pragma once

#include "config/scene_file.hpp"

namespace diffdvr {

/// A scene that has the layer as its main volume, for all that reads one or chooses its function.
SceneFile scene_of_layer(const SceneFile& scene, const LayerSettings& layer);

/// Where its own file's geometry puts it in the world of `main`'s.
PlacedVolume along_with(PlacedVolume volume, const PlacedVolume& main);

/// Reads the volume of such a scene, and places it along with `main`.
PlacedVolume load_layer_volume(const SceneFile& layer, const PlacedVolume& main);

/// Throws if it lacks one of its labels.
VolumeMask load_mask(const MaskSettings& mask, const PlacedVolume& main, std::vector<std::string>& warnings);

/// For a warning, if their boxes have no point in common.
std::optional<std::string> doubt_about_place(const PlacedVolume& volume, const PlacedVolume& main);

}  // namespace diffdvr
