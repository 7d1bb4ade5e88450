// A TIFF's one page as colours: its samples scaled, looked up in its palette or inverted, and premultiplied.
#include <cmath>

#include "io/image/blank_image.hpp"
#include "io/volume/tiff/tiff.hpp"
#include "io/volume/tiff/tiff_handle.hpp"

namespace diffdvr {
namespace {

using Colour = std::array<float, 3>;

bool is_narrow_unsigned(ScalarType type) { return type == ScalarType::u8 || type == ScalarType::u16; }

/// Empty unless the pixels index one.
std::vector<Colour> palette_of(const TiffHandle& file, const PixelFormat& format) {
  if (format.photometric != PHOTOMETRIC_PALETTE) return {};
  const std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  if (!is_narrow_unsigned(format.shape.type) || TIFFGetField(file.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    throw InputError("its palette is missing or too large; save it as grey or RGB");
  std::vector<Colour> palette(std::size_t{1} << format.bits);
  std::uint16_t greatest = 0;
  for (std::size_t i = 0; i < palette.size(); ++i) greatest = std::max({greatest, red[i], green[i], blue[i]});
  const float unit = greatest < 256 ? 255 : 65535;  // some writers keep the entries at 8 bits
  for (std::size_t i = 0; i < palette.size(); ++i) palette[i] = {red[i] / unit, green[i] / unit, blue[i] / unit};
  return palette;
}

}  // namespace

ImageFile read_tiff_picture(const std::filesystem::path& path) {
  TiffFile tiff(path);
  if (tiff.pages().size() != 1)
    throw InputError("it is a stack of {} images, where one image should be", tiff.pages().size());
  const PixelFormat format = tiff.format(0);
  const std::vector<Colour> palette = palette_of(tiff.directory(0), format);
  const Samples samples = to_samples(tiff.stored(0));
  const float unit = is_narrow_unsigned(format.shape.type) ? std::ldexp(1.0F, format.bits) - 1 : 1;
  ImageFile file{blank_image(format.shape.width, format.shape.height), format.alpha.has_value()};
  for (std::size_t i = 0; i < file.image.pixel_count(); ++i) {
    const float* from = &samples.values[i * format.shape.channels];
    float* to = &file.image.pixels[i * 4];
    to[3] = format.alpha ? from[*format.alpha] / unit : 1;
    for (int colour = 0; colour < 3; ++colour) {
      const float value =
          palette.empty() ? from[colour % format.colours] / unit : palette[static_cast<std::size_t>(from[0])][colour];
      const float shown = format.photometric == PHOTOMETRIC_MINISWHITE ? 1 - value : value;
      to[colour] = format.is_premultiplied ? shown : shown * to[3];
    }
  }
  return file;
}

}  // namespace diffdvr
