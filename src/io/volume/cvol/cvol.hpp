// The volume format of the original DiffDVR.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Reads the original DiffDVR's `.cvol` and its successor's `CVOL`, plain or LZ4.
Volume read_cvol(const VolumeFile& file);

}  // namespace diffdvr
