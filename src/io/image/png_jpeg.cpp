#include "io/image/png_jpeg.hpp"

#include <cstring>
#include <limits>

#include "io/image/blank_image.hpp"
#include "io/image/jpeg.hpp"
#include "io/image/png.hpp"
#include "io/stream/byte_source.hpp"

namespace diffdvr {
namespace {

std::string read_bytes(const std::filesystem::path& path) {
  FileSource source(path);
  require_memory(static_cast<double>(source.left()), "reading it", "use a smaller image");
  return source.read_text(source.left());
}

bool is_jpeg(std::string_view bytes) { return bytes.starts_with('\xff'); }

template <class T>
Image premultiplied(const ImagePage& rgba, bool is_opaque) {
  Image image = blank_image(rgba.shape.width, rgba.shape.height);
  const auto value = [&](std::size_t i) {
    T stored = 0;
    std::memcpy(&stored, &rgba.bytes[i * sizeof stored], sizeof stored);
    return static_cast<float>(stored) / std::numeric_limits<T>::max();
  };
  for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
    const float alpha = is_opaque ? 1 : value(i + 3);
    for (int colour = 0; colour < 3; ++colour) image.pixels[i + colour] = value(i + colour) * alpha;
    image.pixels[i + 3] = alpha;
  }
  return image;
}

ImageFile to_image(const Bitmap& bitmap, bool is_opaque = false) {
  const bool is_deep = bitmap.rgba.shape.type == ScalarType::u16;
  return {is_deep ? premultiplied<std::uint16_t>(bitmap.rgba, is_opaque)
                  : premultiplied<std::uint8_t>(bitmap.rgba, is_opaque),
          bitmap.has_alpha};
}

}  // namespace

Bitmap read_bitmap(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  return is_jpeg(bytes) ? decode_jpeg(bytes) : decode_png(bytes);
}

ImageShape bitmap_shape(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  return is_jpeg(bytes) ? jpeg_shape(bytes) : png_shape(bytes);
}

ImageFile read_png(const std::filesystem::path& path) { return to_image(decode_png(read_bytes(path))); }

ImageFile read_jpeg(const std::filesystem::path& path) { return to_image(decode_jpeg(read_bytes(path))); }

bool is_png_or_jpeg(std::string_view bytes) { return bytes.starts_with("\x89PNG") || is_jpeg(bytes); }

Image decode_opaque(std::string_view bytes) {
  return to_image(is_jpeg(bytes) ? decode_jpeg(bytes) : decode_png(bytes), true).image;
}

Image rounded_to_png(const Image& image) { return to_image(decode_png(encode_png(image))).image; }

}  // namespace diffdvr
