// The preset files of ParaView, VolView and 3D Slicer.
#pragma once

#include <functional>
#include <string_view>

#include "scene/scene_file.hpp"
#include "scene/vtk_preset.hpp"

namespace diffdvr {

/// One preset of a file. It is read on demand, so that a fault in one does not keep the others from use.
struct ListedPreset {
  std::string name;
  std::function<VtkPreset()> read;
};

/// None if `json` is no such file. The presets refer to `json`.
std::vector<ListedPreset> list_presets(const Json& json);

/// Slicer's .vp, which is nine lines of numbers.
VtkPreset read_volume_property(std::string_view text);

std::string paraview_text(const VtkPreset& preset, const std::string& name);

}  // namespace diffdvr
