// HDF5 and netCDF as volumes.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// A data set of shape [z, y, x] or [time, z, y, x], of an HDF5 or a netCDF file, through their modules.
Volume read_hdf5(const VolumeFile& file);

/// The other files that an HDF5 file takes data from, at each place where they are looked for and found.
std::vector<std::filesystem::path> hdf5_linked_files(const std::filesystem::path& path);

}  // namespace diffdvr
