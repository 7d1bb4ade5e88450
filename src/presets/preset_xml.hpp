// Presets in XML: 3D Slicer's presets.xml and .mrml scenes, and the colour maps that ParaView imports. Both hold what
// those tools' other files do, so they are read by way of that form.
#pragma once

#include <string_view>

#include "presets/preset_formats.hpp"

namespace diffdvr {

/// Whether the text starts with a tag.
bool is_xml(std::string_view text);

/// Throws if the text is no XML, or holds no preset.
std::vector<ListedPreset> list_xml_presets(std::string_view text);

}  // namespace diffdvr
