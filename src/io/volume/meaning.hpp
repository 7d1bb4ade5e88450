// What a volume means beyond its values and their places, for the formats that can hold keys of our own: NRRD and VTI.
// Other programs pass over such keys.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "io/volume/volume.hpp"

namespace diffdvr {

/// What an array is called in a format that needs a name, if the volume has none.
inline constexpr std::string_view unnamed_values = "values", unnamed_colors = "color_absorption";

/// Keys and texts for what the volume says. `type` is that of the written values, to which the padding is rounded.
std::vector<std::pair<std::string, std::string>> meaning_keys(const Volume& volume, ScalarType type);

/// Sets what the keys say. `text_of` gives an empty text for an absent key.
void apply_meaning_keys(Volume& volume, const std::function<std::string(const std::string&)>& text_of);

}  // namespace diffdvr
