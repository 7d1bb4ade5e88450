#pragma once

#include <filesystem>
#include <string>

#include "io/image/image_file.hpp"
#include "io/volume/slices/pages.hpp"

namespace diffdvr {

/// RGBA of 8 bits with straight alpha. Values are clamped to 0..1, and NaN becomes 0.
std::string encode_png(const Image& image);

/// Any depth and colour type. No gamma is applied.
ImageFile read_png(const std::filesystem::path& path);

ImageFile read_jpeg(const std::filesystem::path& path);

/// RGBA, in 8 or 16 bits as the file has it.
ImagePage read_png_or_jpeg_page(const std::filesystem::path& path);

ImageShape png_or_jpeg_shape(const std::filesystem::path& path);

}  // namespace diffdvr
