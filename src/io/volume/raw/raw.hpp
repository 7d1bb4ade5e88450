// Voxels without a header.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Reads a headerless file as `file.raw` describes it. The sizes must match to the byte.
Volume read_raw(const VolumeFile& file);

}  // namespace diffdvr
