// JPEG files in memory, baseline and progressive. An EXIF orientation is not applied.
#pragma once

#include <string_view>

#include "io/image/png_jpeg.hpp"

namespace diffdvr {

ImageShape jpeg_shape(std::string_view bytes);

Bitmap decode_jpeg(std::string_view bytes);

}  // namespace diffdvr
