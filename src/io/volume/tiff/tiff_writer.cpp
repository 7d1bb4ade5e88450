// ImageJ takes a stack's images to follow one another without a gap, and libtiff would put a directory between them.
#include <tiff.h>

#include <cmath>
#include <utility>

#include "io/stream/scalar_type.hpp"
#include "io/volume/tiff/tiff_description.hpp"
#include "io/volume/writing/encoding.hpp"

namespace diffdvr {
namespace {

constexpr double greatest_number = 0xffffffff;

/// The nearest that two u32 come, by continued fractions.
std::string rational(double value) {
  if (value > greatest_number || value < 1 / greatest_number)
    throw InputError("a TIFF cannot hold a spacing of {:g}; use .nrrd, or set volume.spacing", 1 / value);
  double top = 1, bottom = 0, last_top = 0, last_bottom = 1;
  for (double rest = value; std::isfinite(rest); rest = 1 / (rest - std::floor(rest))) {
    const double next_top = std::floor(rest) * top + last_top, next_bottom = std::floor(rest) * bottom + last_bottom;
    if (std::max(next_top, next_bottom) > greatest_number) break;
    last_top = std::exchange(top, next_top);
    last_bottom = std::exchange(bottom, next_bottom);
  }
  return bytes_of<std::uint32_t>(top, bottom);
}

/// With its closing zero.
std::string description(const Volume& volume) {
  std::string text = fmt::format("ImageJ=1.54f\nimages={}\n", volume.size.z * volume.channels);
  if (volume.has_colors()) text += fmt::format("channels=4\nhyperstack=true\nmode=composite\n{}\n", imagej_colors_line);
  const std::string& unit = volume.length_unit;
  // Without a unit, ImageJ ignores the spacing.
  text += fmt::format("slices={}\nunit={}\nspacing={}\n", volume.size.z,
                      unit.empty()   ? "unit"
                      : unit == "um" ? "micron"
                                     : unit,
                      volume.spacing.z);
  for (int axis = 0; axis < 3; ++axis) {
    if (volume.origin[axis] != 0)
      text += fmt::format("{}origin={}\n", "xyz"[axis], -volume.origin[axis] / volume.spacing[axis]);
  }
  return text + '\0';
}

/// The file is its header, the two resolutions, the description, the pages' directories, and then their pixels.
struct Layout {
  static constexpr std::uint64_t resolutions_at = 8, description_at = 24;

  ImageShape shape;
  std::uint64_t description_bytes = 0, directories = 0;

  std::uint64_t page_bytes() const { return shape.pixel_count() * scalar_bytes(shape.type); }
  /// What follows the description must start at an even byte.
  std::uint64_t padding() const { return description_bytes % 2; }
  /// A directory has 13 entries, and the first has the description too.
  std::uint64_t directory_at(std::uint64_t page) const {
    return description_at + description_bytes + padding() + page * (6 + 13 * 12) + (page > 0 ? 12 : 0);
  }
  std::uint64_t pixels_at(std::uint64_t page) const { return directory_at(directories) + page * page_bytes(); }

  std::string directory(std::uint64_t page) const {
    enum Kind : std::uint8_t { text = 2, u16 = 3, u32 = 4, fraction = 5 };
    std::string entries;
    const auto add = [&](int tag, Kind kind, std::uint64_t value, std::uint64_t count = 1) {
      entries += bytes_of<std::uint16_t>(tag, kind) + bytes_of<std::uint32_t>(count, value);
    };
    add(TIFFTAG_IMAGEWIDTH, u32, shape.width);
    add(TIFFTAG_IMAGELENGTH, u32, shape.height);
    add(TIFFTAG_BITSPERSAMPLE, u16, 8 * scalar_bytes(shape.type));
    add(TIFFTAG_COMPRESSION, u16, COMPRESSION_NONE);
    add(TIFFTAG_PHOTOMETRIC, u16, PHOTOMETRIC_MINISBLACK);
    if (page == 0) add(TIFFTAG_IMAGEDESCRIPTION, text, description_at, description_bytes);
    add(TIFFTAG_STRIPOFFSETS, u32, pixels_at(page));
    add(TIFFTAG_SAMPLESPERPIXEL, u16, 1);
    add(TIFFTAG_ROWSPERSTRIP, u32, shape.height);
    add(TIFFTAG_STRIPBYTECOUNTS, u32, page_bytes());
    add(TIFFTAG_XRESOLUTION, fraction, resolutions_at);
    add(TIFFTAG_YRESOLUTION, fraction, resolutions_at + 8);
    add(TIFFTAG_RESOLUTIONUNIT, u16, RESUNIT_NONE);
    add(TIFFTAG_SAMPLEFORMAT, u16,
        shape.type == ScalarType::f32   ? SAMPLEFORMAT_IEEEFP
        : shape.type == ScalarType::i16 ? SAMPLEFORMAT_INT
                                        : SAMPLEFORMAT_UINT);
    return bytes_of<std::uint16_t>(entries.size() / 12) + entries +
           bytes_of<std::uint32_t>(page + 1 < directories ? directory_at(page + 1) : 0);
  }
};

}  // namespace

void write_tiff(const Writing& writing, const ByteSink& sink) {
  const Volume& volume = writing.volume;
  const std::string text = description(volume);
  Layout layout{within("a slice of a TIFF",
                       [&] { return checked_shape(volume.size.x, volume.size.y, 1, writing.encoding.type); }),
                text.size(), static_cast<std::uint64_t>(volume.size.z * volume.channels)};
  if (static_cast<double>(layout.page_bytes()) > greatest_number)
    throw InputError("a slice of a TIFF has less than 4 GiB; use .nrrd");
  if (static_cast<double>(layout.pixels_at(layout.directories)) > greatest_number) {
    layout.directories = 1;
    writing.warnings.emplace_back(
        "above 4 GiB it takes ImageJ's own layout, of which most other programs see only the first slice");
  }
  sink("II" + bytes_of<std::uint16_t>(TIFF_VERSION_CLASSIC) + bytes_of<std::uint32_t>(layout.directory_at(0)));
  sink(rational(1 / volume.spacing.x) + rational(1 / volume.spacing.y) + text + std::string(layout.padding(), '\0'));
  for (std::uint64_t page = 0; page < layout.directories; ++page) sink(layout.directory(page));
  for (std::int64_t z = 0; z < volume.size.z; ++z) {
    for (int channel = 0; channel < volume.channels; ++channel) writing.send_slices(sink, channel, z, 1);
  }
}

}  // namespace diffdvr
