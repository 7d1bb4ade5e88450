// The volume format of Mitsuba.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Reads Mitsuba's grid, `.vol`.
Volume read_mitsuba(const VolumeFile& file);

}  // namespace diffdvr
