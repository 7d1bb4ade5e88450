// Raw voxels with a .dat header.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Reads a text header in Voreen's or Inviwo's dialect, and the raw file that it names.
Volume read_dat(const VolumeFile& file);

/// That raw file.
std::filesystem::path dat_data_file(const std::filesystem::path& header);

}  // namespace diffdvr
