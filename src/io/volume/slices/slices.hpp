// A volume from a folder of images, or from those that a pattern picks in it.
#pragma once

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Whether `path` is a folder with PNG, TIFF or JPEG files in it, or picks such files with %04d or *.
bool names_slices(const std::filesystem::path& path);

/// One image a slice, in the natural order of their names. The files of an OME set go where their description puts
/// them.
Volume read_slices(const VolumeFile& file);

}  // namespace diffdvr
