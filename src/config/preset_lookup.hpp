// Transfer functions that a scene only names, and the way back to another tool's.
#pragma once

#include "config/loaded_scene.hpp"

namespace diffdvr {

/// Puts the function that the file's `preset` names in its place, and notes the files read and any warnings.
void look_up_preset(LoadedScene& loaded, const PlacedVolume& volume);

inline constexpr const char* paraview_preset_name = "paraview_preset.json";

/// A loaded file's transfer function, as the text of a file that ParaView imports. Not for a volume of colours.
std::string paraview_preset(const SceneFile& scene, const PlacedVolume& volume);

}  // namespace diffdvr
