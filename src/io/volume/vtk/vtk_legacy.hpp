// VTK's legacy format.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// STRUCTURED_POINTS, with values on points or cells.
Volume read_legacy_vtk(const VolumeFile& file);

}  // namespace diffdvr
