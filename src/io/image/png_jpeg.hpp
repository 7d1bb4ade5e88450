// PNG and JPEG files, which both decode to RGBA of 8 or 16 bits, as images or as slices. The errors do not name the
// file.
#pragma once

#include <filesystem>

#include "io/image/image_file.hpp"
#include "io/image/pixel_size.hpp"
#include "io/volume/slices/pages.hpp"

namespace diffdvr {

struct Bitmap {
  ImagePage rgba;  ///< with straight alpha
  bool has_alpha = false;
  PixelSize pixel_size;
};

/// Of a PNG or a JPEG, whatever its name says.
Bitmap read_bitmap(const std::filesystem::path& path);
ImageShape bitmap_shape(const std::filesystem::path& path);

ImageFile read_png(const std::filesystem::path& path);
ImageFile read_jpeg(const std::filesystem::path& path);

/// What reading the image back from a PNG would give.
Image rounded_to_png(const Image& image);

}  // namespace diffdvr
