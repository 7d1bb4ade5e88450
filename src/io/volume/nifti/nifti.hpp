// The volume formats of neuroimaging.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Reads NIfTI-1, NIfTI-2 and Analyze 7.5: one file, or a pair named by either half; plain or gzipped.
Volume read_nifti(const VolumeFile& file);

}  // namespace diffdvr
