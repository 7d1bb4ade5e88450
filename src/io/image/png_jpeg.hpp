// PNG and JPEG files, which both decode to RGBA of 8 or 16 bits, as images or as slices. The errors do not name the
// file.
#pragma once

#include <filesystem>
#include <string_view>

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

bool is_png_or_jpeg(std::string_view bytes);
/// The colours of a PNG or JPEG in memory as they are stored, whatever its alpha, which becomes 1.
Image decode_opaque(std::string_view bytes);

/// What reading the image back from a PNG would give.
Image rounded_to_png(const Image& image);

}  // namespace diffdvr
