#pragma once

#include "scene/placed_volume.hpp"

namespace diffdvr {

/// Puts the function that `scene.transfer_function` names in its place, and notes the files read and any warnings.
void resolve_preset(Scene& scene, const PlacedVolume& volume);

inline constexpr const char* paraview_preset_name = "paraview_preset.json";

/// A resolved scene's transfer function, as the text of a file that ParaView imports. Not for a volume of colours.
std::string paraview_preset(const Scene& scene, const PlacedVolume& volume);

}  // namespace diffdvr
