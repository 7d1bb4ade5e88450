// One DICOM file, through the ITK module. Errors do not name the file.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "io/modules/records.hpp"
#include "io/volume/voxels.hpp"

namespace diffdvr {

/// By the ending .dcm, or by the first bytes. It needs no module.
bool is_dicom_file(const std::filesystem::path& path);

/// Those in the folder or, if there are none, in the folders up to `depth` below it; sorted by name.
std::vector<std::filesystem::path> dicom_files(const std::filesystem::path& folder, int depth = 4);

/// The attributes of each frame, under their keywords. None if the file is no image.
std::vector<Record> dicom_frames(const std::filesystem::path& path);

/// Of `count` frames like this one. Throws unless they are grey, and of 8, 16 or 32 bits.
VoxelLayout dicom_layout(const Record& frame, std::int64_t count);

/// Fills `bytes` with the stored values of all frames.
void read_dicom_pixels(const std::filesystem::path& path, std::span<std::byte> bytes);

}  // namespace diffdvr
