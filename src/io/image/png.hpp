// PNG files in memory. libpng reads them; stb writes them, as it can be given libdeflate, which is faster than zlib.
#pragma once

#include <string>
#include <string_view>

#include "io/image/png_jpeg.hpp"

namespace diffdvr {

/// RGBA of 8 bits with straight alpha. Values are clamped to 0..1, and NaN becomes 0.
std::string encode_png(const Image& image);

ImageShape png_shape(std::string_view bytes);

/// Any depth and colour type; fewer than 8 bits are scaled to 8. No gamma is applied.
Bitmap decode_png(std::string_view bytes);

}  // namespace diffdvr
