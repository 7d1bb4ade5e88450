// DICOM as a volume.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// A folder that holds a series, or a file of many frames.
Volume read_dicom(const VolumeFile& file);

}  // namespace diffdvr
