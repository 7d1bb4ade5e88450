#include "io/volume/tiff/tiff_description.hpp"

#include <algorithm>
#include <cmath>

#include "core/number.hpp"
#include "core/text.hpp"
#include "io/stream/header_values.hpp"
#include "io/volume/reading/reading.hpp"
#include "io/volume/tiff/descriptions.hpp"
#include "io/volume/tiff/ome_document.hpp"
#include "io/volume/tiff/tiff_handle.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

/// MetaMorph's UIC2 tag, which has an entry for each plane.
constexpr std::uint16_t metamorph_planes_tag = 33629;

bool means_no_unit(std::string_view unit) {
  const std::string name = lower(trimmed(unit));
  return name.empty() || name == "px" || name.starts_with("pixel") || name.starts_with("voxel") || name == "unit" ||
         name == "units";
}

/// A program that says in a way of its own which page is which, and how far apart they are.
const char* unread_writer(const TiffHandle& file) {
  const std::string text = file.description();
  if (text.starts_with("SCIFIO=")) return "SCIFIO";
  if (text.starts_with("state.") || text.starts_with("frameNumbers") || text.starts_with("Frame Number"))
    return "ScanImage";
  if (text.starts_with("<MetaData>") || file.stored_count(metamorph_planes_tag) > 0) return "MetaMorph";
  if (file.stored_count(34361) > 0) return "FluoView";
  return file.stored_count(34412) > 0 ? "Zeiss LSM" : nullptr;
}

bool has_grey_ramp(const TiffHandle& file, int bits) {
  const std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0 || bits > 16) return false;
  const std::size_t count = std::size_t{1} << bits;
  return std::is_sorted(red, red + count) && std::equal(red, red + count, green) && std::equal(red, red + count, blue);
}

}  // namespace

void StackDescription::set_lengths(const Vec3d& lengths, const std::array<std::string, 3>& units) {
  scale.spacing = lengths;
  const std::optional<LengthUnit> common = find_length_unit(units[0]);
  if (common) scale.length_unit = common->name;
  if (!common && !means_no_unit(units[0]))
    warnings.push_back(fmt::format("its unit {:?} is no known length, so its spacing has no unit", units[0]));
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto unit = find_length_unit(units[axis]); unit && common) {
      scale.spacing[axis] *= unit->count * (unit->metres / common->metres);
    } else if (units[axis] != units[0]) {
      warnings.push_back(
          fmt::format("its axes have the units {:?} and {:?}, which are taken as the same", units[0], units[axis]));
    }
  }
}

void StackDescription::set_pixel_size(const PixelSize& size) {
  const std::string unit(size.unit);
  if (!size.is_placeholder()) set_lengths({size.across, size.down, size.across}, {unit, unit, unit});
}

double StackDescription::read_number(std::string_view key, std::string_view text) {
  std::string pointed(trimmed(text));
  if (const std::size_t comma = pointed.find(','); comma != std::string::npos) {
    pointed[comma] = '.';
    if (const auto number = to_number<double>(pointed); number && std::isfinite(*number)) {
      warnings.push_back(fmt::format("{}: {:?} has a decimal comma, and is read as {}", key, text, *number));
      return *number;
    }
  }
  return parse_numbers(key, text, 1)[0];
}

void StackDescription::apply(Volume& volume) const {
  rescale(volume, scale.slope, scale.intercept);
  set_spacing(volume, {scale.spacing.x, scale.spacing.y, scale.has_depth ? scale.spacing.z : scale.spacing.x});
  if (!scale.has_depth && (!scale.length_unit.empty() || scale.spacing.x != 1)) {
    volume.warnings.push_back(fmt::format(
        "the distance between slices is not given, and is taken to be a pixel's width, {:g}; volume.spacing sets it",
        volume.spacing.x));
  }
  if (std::isfinite(norm(scale.origin))) volume.origin = scale.origin;
  volume.length_unit = scale.length_unit;
  volume.warnings.insert(volume.warnings.end(), warnings.begin(), warnings.end());
}

TiffContents describe_tiff(TiffFile& file) {
  const std::string text = file.description();
  if (is_imagej_description(text)) return {{within("ImageJ's description", [&] { return describe_imagej(file); })}};
  const bool has_shape = !described_shape(text).empty();
  if (!has_shape && is_ome_description(text)) return describe_ome(file);
  StackDescription stack = has_shape ? describe_shape(file) : StackDescription{};
  stack.set_pixel_size(file.pixel_size());
  if (const char* writer = unread_writer(file.directory(0))) {
    stack.warnings.push_back(
        fmt::format("what {} says of its channels, time steps and spacing is not read, and every page is taken as a "
                    "slice; bfconvert makes an OME-TIFF of it",
                    writer));
  }
  return {{std::move(stack)}};
}

std::vector<std::string> stored_value_warnings(TiffFile& file, std::size_t page) {
  const PixelFormat format = file.format(page);
  // tifffile gives that tag to every array of booleans.
  if (format.photometric == PHOTOMETRIC_MINISWHITE && (format.bits > 1 || described_shape(file.description()).empty()))
    return {"it shows 0 as white (MinIsWhite); the stored values are used, and are not inverted"};
  // ImageJ's palette is only a way to show the values.
  if (format.photometric == PHOTOMETRIC_PALETTE && !is_imagej_description(file.description()) &&
      !has_grey_ramp(file.directory(page), format.bits))
    return {"its palette is not applied; the values are the indices into it"};
  return {};
}

double announced_images(const TiffHandle& file, const ImageShape& shape) {
  const std::string text = file.description();
  if (is_imagej_description(text))
    return static_cast<double>(to_number<std::int64_t>(HeaderLines(text, "=").text("images")).value_or(1));
  if (const auto sides = described_shape(text); !sides.empty() && text.find(R"("truncated")") != std::string::npos) {
    double values = 1;
    for (const std::int64_t side : sides) values *= static_cast<double>(side);
    return std::floor(values / static_cast<double>(shape.pixel_count() * shape.channels));
  }
  return static_cast<double>(std::max<std::uint64_t>(1, file.stored_count(metamorph_planes_tag)));
}

}  // namespace diffdvr
