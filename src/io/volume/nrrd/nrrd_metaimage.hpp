// NRRD and MetaImage, whose headers the ITK module reads.
#pragma once

#include <vector>

#include "io/volume/volume_file.hpp"

namespace diffdvr {

Volume read_nrrd(const VolumeFile& file);
Volume read_metaimage(const VolumeFile& file);

/// The data files that a NRRD or MetaImage header names.
std::vector<std::filesystem::path> detached_files(const std::filesystem::path& header, bool is_nrrd);

}  // namespace diffdvr
