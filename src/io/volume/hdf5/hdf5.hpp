// HDF5 and netCDF as volumes.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// A data set of shape [z, y, x] or [time, z, y, x], of an HDF5 or a netCDF file, through their modules.
Volume read_hdf5(const VolumeFile& file);

}  // namespace diffdvr
