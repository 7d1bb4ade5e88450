#include "io/image/png_jpeg.hpp"

#include <libdeflate.h>

#include <cstring>

#include "core/error.hpp"
#include "io/image/blank_image.hpp"
#include "io/image/stb.hpp"
#include "io/stream/byte_source.hpp"

namespace diffdvr {
namespace {

constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";

/// Written so that NaN gives 0, and so that it vectorizes.
float saturate(float value) {
  const float positive = value > 0 ? value : 0;
  return positive < 1 ? positive : 1;
}

std::uint8_t to_byte(float value) {
  return static_cast<std::uint8_t>(
      static_cast<int>(saturate(value) * 255 + 0.5F));  // NOLINT(bugprone-incorrect-roundings): never negative
}

void to_straight_bytes(const float* pixels, std::size_t count, std::uint8_t* bytes) {
  for (std::size_t i = 0; i < count * 4; i += 4) {
    const float alpha = saturate(pixels[i + 3]);
    // A colour that cannot be seen would only make the file larger.
    const float scale = alpha * 255 < 0.5F ? 0 : 1 / alpha;
    for (int colour = 0; colour < 3; ++colour) bytes[i + colour] = to_byte(pixels[i + colour] * scale);
    bytes[i + 3] = to_byte(alpha);
  }
}

std::uint32_t big_endian_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t value = 0;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return std::endian::native == std::endian::big ? value : swap_bytes(value);
}

/// stb skips the checksums, and would decode a damaged file to wrong pixels.
void check_chunks(std::string_view bytes) {
  if (!bytes.starts_with(signature) && !signature.starts_with(bytes)) {
    throw InputError("not a PNG image: it starts with {:?}", bytes.substr(0, signature.size()));
  }
  constexpr std::size_t frame = 12;  // length, type and checksum
  for (std::size_t at = signature.size(); at + frame <= bytes.size();) {
    const std::size_t length = big_endian_at(bytes, at);
    if (at + frame + length > bytes.size()) break;
    const std::string_view chunk = bytes.substr(at + 4, 4 + length);
    if (libdeflate_crc32(0, chunk.data(), chunk.size()) != big_endian_at(bytes, at + 8 + length)) {
      throw InputError("damaged: its {:?} chunk fails its checksum", chunk.substr(0, 4));
    }
    if (chunk.starts_with("IEND")) return;
    at += frame + length;
  }
  throw InputError("truncated: the file ends after {} bytes, where more should follow", bytes.size());
}

}  // namespace

std::string encode_png(const Image& image) {
  if (static_cast<double>(image.pixels.size()) > stb::most_bytes) {
    throw InputError("{} x {} pixels are too many for a PNG, which takes {:.0f} million; use exr or npy", image.width,
                     image.height, stb::most_bytes / 4e6);
  }
  Array<std::uint8_t> bytes(image.pixels.size());
  to_straight_bytes(image.pixels.data(), image.pixel_count(), bytes.data());
  return stb::encode_png(bytes.data(), image.width, image.height);
}

namespace {

std::string read_bytes(const std::filesystem::path& path) {
  FileSource source(path);
  if (static_cast<double>(source.left()) > stb::most_bytes) {
    throw InputError("a PNG or JPEG of more than 2 GB cannot be read; use exr or npy");
  }
  return source.read_text(source.left());
}

/// stb would fill in what is missing.
void check_markers(std::string_view bytes) {
  if (!bytes.starts_with("\xff\xd8")) throw InputError("not a JPEG image: it starts with {:?}", bytes.substr(0, 2));
  constexpr std::string_view start_of_scan = "\xff\xda", end_of_image = "\xff\xd9";
  std::size_t at = 2;  // past the segments before the scan, which may hold a thumbnail with an end of its own
  while (at + 4 <= bytes.size() && bytes.substr(at, 2) != start_of_scan) {
    at += bytes[at + 1] == '\xff' ? 1 : 2 + (big_endian_at(bytes, at) & 0xffffU);
  }
  if (bytes.find(end_of_image, at) == std::string_view::npos) {
    throw InputError("truncated: the file ends after {} bytes, where more should follow", bytes.size());
  }
}

ImageShape shape_of(std::string_view bytes) {
  const std::optional<stb::Picture> size = stb::picture_size(bytes);
  // stb counts the decoded bytes, 8 a pixel, in an int.
  constexpr double most_pixels = stb::most_bytes / 8;
  if (!size || static_cast<double>(size->width) * size->height > most_pixels) {
    throw InputError(
        "its header is damaged, or gives more than {:.0f} million pixels, the most for reading a PNG or JPEG",
        most_pixels / 1e6);
  }
  constexpr std::size_t bit_depth = 24;
  const bool is_deep = bytes.starts_with(signature) && bytes[bit_depth] == 16;
  return checked_shape(size->width, size->height, 4, is_deep ? ScalarType::u16 : ScalarType::u8);
}

stb::Picture decode_whole(std::string_view bytes, const ImageShape& shape) {
  std::optional<stb::Picture> picture = stb::decode(bytes);
  if (!picture) throw InputError("damaged: its {} x {} pixels do not decode", shape.width, shape.height);
  return std::move(*picture);
}

ImageFile decode(std::string_view bytes) {
  const ImageShape shape = shape_of(bytes);
  Image image = blank_image(shape.width, shape.height);
  const stb::Picture picture = decode_whole(bytes, shape);

  const std::uint16_t* straight = picture.rgba.get();
  const auto value = [&](std::size_t i) { return static_cast<float>(straight[i]) / 65535; };
  for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
    for (int colour = 0; colour < 3; ++colour) image.pixels[i + colour] = value(i + colour) * value(i + 3);
    image.pixels[i + 3] = value(i + 3);
  }
  return {std::move(image), picture.channels == 2 || picture.channels == 4};
}

}  // namespace

ImageFile read_png(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  check_chunks(bytes);
  return decode(bytes);
}

ImageFile read_jpeg(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  check_markers(bytes);
  return decode(bytes);
}

ImagePage read_png_or_jpeg_page(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  (bytes.starts_with('\xff') ? check_markers : check_chunks)(bytes);
  ImagePage page{shape_of(bytes)};
  const std::size_t count = page.shape.pixel_count() * 4;
  require_memory(4 * static_cast<double>(count), "reading it", "use a smaller image");
  const stb::Picture picture = decode_whole(bytes, page.shape);
  const std::span<const std::uint16_t> values(picture.rgba.get(), count);
  if (page.shape.type == ScalarType::u16) {
    page.bytes.assign(std::as_bytes(values).begin(), std::as_bytes(values).end());
  } else {
    page.bytes.resize(count);
    std::ranges::transform(values, page.bytes.begin(),
                           [](std::uint16_t value) { return static_cast<std::byte>(value >> 8U); });
  }
  return page;
}

ImageShape png_or_jpeg_shape(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  (bytes.starts_with('\xff') ? check_markers : check_chunks)(bytes);
  return shape_of(bytes);
}

}  // namespace diffdvr
