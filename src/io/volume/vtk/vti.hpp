// VTK's XML format for grids.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Reads VTK's XML image data: one array of its points or cells.
Volume read_vti(const VolumeFile& file);

}  // namespace diffdvr
