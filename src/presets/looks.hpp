// The built-in transfer functions. Each is points in the data's units, and looks the same at any size in the world.
#pragma once

#include "presets/value_profile.hpp"

namespace diffdvr {

std::vector<std::string> look_names();

/// `name` is one of those. The ones that are not for CT fit themselves to the volume's histogram.
TransferFunction named_look(const std::string& name, const PlacedVolume& volume);

/// The one that suits such values.
TransferFunction suitable_look(const ValueProfile& profile, const PlacedVolume& volume);

/// To three digits of `scale`, or of itself, for a file that people edit.
double rounded(double value, double scale = 0);

}  // namespace diffdvr
