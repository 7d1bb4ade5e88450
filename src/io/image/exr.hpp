// Reading and writing OpenEXR.
#pragma once

#include <filesystem>
#include <string>

#include "io/image/image_file.hpp"

namespace diffdvr {

/// Premultiplied RGBA in float32, without loss.
std::string encode_exr(const Image& image);

/// The display window of the channels R, G and B, or Y, and A if it is there.
ImageFile read_exr(const std::filesystem::path& path);

}  // namespace diffdvr
