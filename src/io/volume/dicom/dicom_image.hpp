// A DICOM file as images, such as radiographs.
#pragma once

#include <filesystem>
#include <vector>

#include "io/image/samples.hpp"

namespace diffdvr {

/// Of each frame. Errors here do not name the file.
std::vector<ImageShape> dicom_pages(const std::filesystem::path& path);

/// The stored numbers of all frames, as [frame, row, column].
Array<float> read_dicom_pages(const std::filesystem::path& path);

/// A file of one frame, as it is meant to look: the range of its stored bits is 0 to 1, and 1 is white.
ImageFile read_dicom_image(const std::filesystem::path& path);

}  // namespace diffdvr
