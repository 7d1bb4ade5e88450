#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Reads a TIFF's pages as slices. A hyperstack's channels are arrays, and its frames are time steps.
Volume read_tiff_stack(const VolumeFile& file);

}  // namespace diffdvr
