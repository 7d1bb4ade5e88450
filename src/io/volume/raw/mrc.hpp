// The volume format of electron microscopy and crystallography.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// MRC and CCP4 maps, plain or gzipped.
Volume read_mrc(const VolumeFile& file);

}  // namespace diffdvr
