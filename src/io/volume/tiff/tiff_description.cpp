#include "io/volume/tiff/tiff_description.hpp"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "io/stream/header_values.hpp"
#include "io/volume/reading.hpp"
#include "io/volume/volume_geometry.hpp"
#include "io/volume/voxels.hpp"

namespace diffdvr {
namespace {

/// Brings all three lengths to the unit of x.
void set_lengths(StackDescription& stack, const Vec3d& lengths, const std::array<std::string, 3>& units) {
  stack.spacing = lengths;
  const std::optional<LengthUnit> common = find_length_unit(units[0]);
  if (common) stack.length_unit = common->name;
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto unit = find_length_unit(units[axis]); unit && common) {
      stack.spacing[axis] *= unit->count * (unit->metres / common->metres);
    } else if (units[axis] != units[0]) {
      stack.warnings.push_back(
          fmt::format("its axes have the units {:?} and {:?}, which are taken as the same", units[0], units[axis]));
    }
  }
}

StackDescription describe_imagej(const TiffFile& file) {
  const HeaderLines lines(file.description(), "=");
  StackDescription stack;
  const std::int64_t frames = lines.integer("frames", 1), channels = lines.integer("channels", 1);
  const auto pages = std::ssize(file.pages());
  if (const std::int64_t images = lines.integer("images", 1); images > pages)
    throw InputError("truncated or inconsistent: its description says {} images, and it holds {}", images, pages);
  // Some writers leave the slices out.
  const std::int64_t slices =
      lines.has("slices") ? lines.integer("slices", 1) : std::max<std::int64_t>(1, pages / frames / channels);
  stack.axes = {{'T', frames}, {'Z', slices}, {'C', channels}};
  stack.holds_colors = channels == 4 && file.description().find(imagej_colors_line) != std::string::npos;

  const std::string unit = lines.text("unit");
  const auto [across, down] = file.pixel_size();
  set_lengths(stack, {across, down, std::abs(lines.number("spacing", 1))},
              {unit, lines.text("yunit", unit), lines.text("zunit", unit)});
  // ImageJ leaves out a spacing of 1, but a lone image has none.
  stack.has_depth = pages > 1 || lines.has("spacing");
  // It names the voxel that lies at the world's origin.
  stack.origin = Vec3d{} - Vec3d{lines.number("xorigin", 0), lines.number("yorigin", 0), lines.number("zorigin", 0)} *
                               stack.spacing;

  if (lines.text("cf") == "0" &&
      lines.number("c1", 1) != 0) {  // a straight line, which is also how it saves signed values
    stack.intercept = lines.number("c0", 0);
    stack.slope = lines.number("c1", 1);
  } else if (lines.has("cf")) {
    stack.warnings.emplace_back(
        "ImageJ's calibration of its values is not a straight line, so the stored values are used");
  }
  return stack;
}

StackDescription describe_ome(pugi::xml_node ome) {
  if (const auto images = ome.children("Image"); std::distance(images.begin(), images.end()) > 1)
    throw InputError("it describes several OME images; export one of them, as with bfconvert -series 0");
  const pugi::xml_node pixels = ome.child("Image").child("Pixels");
  const auto text = [&](const std::string& key, const char* fallback) {
    return pixels.attribute(key.c_str()).as_string(fallback);
  };
  const std::string order = text("DimensionOrder", "XYZCT");
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT")))
    throw InputError("DimensionOrder: found {:?}; expected XY, then Z, C and T in any order", order);
  StackDescription stack;
  for (const char axis : {order[4], order[3], order[2]}) {
    const std::string key = std::string("Size") + axis;
    std::int64_t count = parse_integers(key, text(key, "1"), 1)[0];
    // Red, green and blue count as channels, but share a page.
    if (axis == 'C') count /= std::max(1, pixels.child("Channel").attribute("SamplesPerPixel").as_int());
    stack.axes.push_back({axis, count});
  }
  for (const pugi::xml_node channel : pixels.children("Channel"))
    stack.channel_names.emplace_back(channel.attribute("Name").value());
  if (!pixels.attribute("PhysicalSizeX")) return stack;

  stack.has_depth = !pixels.attribute("PhysicalSizeZ").empty();
  Vec3d lengths;
  std::array<std::string, 3> units;
  for (int axis = 0; axis < 3; ++axis) {
    std::string key = std::string("PhysicalSize") + "XYZ"[axis];
    if (!pixels.attribute(key.c_str())) key = "PhysicalSizeX";
    lengths[axis] = parse_numbers(key, text(key, ""), 1)[0];
    units[axis] = text(key + "Unit", "um");
  }
  set_lengths(stack, lengths, units);
  return stack;
}

/// What stands between `open` and `close`.
std::string_view between(std::string_view text, std::string_view open, char close) {
  const std::size_t at = text.find(open);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + open.size());
  return text.substr(0, text.find(close));
}

/// tifffile records the array's shape, as in {"shape": [5, 32, 64, 64], "axes": "TZYX"}.
StackDescription describe_shaped(const TiffFile& file) {
  const std::string_view list = between(file.description(), R"("shape": [)", ']');
  std::vector<std::int64_t> shape = parse_integers("shape", list, std::ranges::count(list, ',') + 1);
  std::string names(between(file.description(), R"("axes": ")", '"'));
  names.resize(shape.size(), '?');
  StackDescription stack;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] != 1) stack.axes.push_back({names[i], shape[i]});
  }
  const std::size_t in_a_page = file.pages().front().channels > 1 ? 3 : 2;
  stack.axes.resize(stack.axes.size() - std::min(stack.axes.size(), in_a_page));
  if (stack.axes.size() < 2) return {};  // pages that were added one by one each have a shape of their own
  if (stack.axes.size() == 2 && stack.axes[0].name == '?') {
    stack.axes[0].name = 'T';
    stack.axes[1].name = 'Z';
  }
  for (const StackDescription::Axis& axis : stack.axes) {
    if (std::string_view("TZC").find(axis.name) == std::string_view::npos ||
        std::ranges::count(stack.axes, axis.name, &StackDescription::Axis::name) > 1)
      throw InputError(R"(its shape is [{}]; save it with axes such as "TZCYX", which say what each one is)", list);
  }
  return stack;
}

}  // namespace

void StackDescription::apply(Volume& volume) const {
  rescale(volume, slope, intercept);
  set_spacing(volume, {spacing.x, spacing.y, has_depth ? spacing.z : spacing.x});
  if (!has_depth && (!length_unit.empty() || spacing.x != 1)) {
    volume.warnings.push_back(fmt::format(
        "the distance between slices is not given, and is taken to be a pixel's width, {:g}; volume.spacing sets it",
        volume.spacing.x));
  }
  if (std::isfinite(norm(origin))) volume.origin = origin;
  volume.length_unit = length_unit;
  volume.warnings.insert(volume.warnings.end(), warnings.begin(), warnings.end());
}

StackDescription describe_stack(const TiffFile& file) {
  const std::string& text = file.description();
  if (text.starts_with("ImageJ=")) return within("ImageJ's description", [&] { return describe_imagej(file); });
  if (text.starts_with('{') && text.find(R"("shape": [)") != std::string::npos) return describe_shaped(file);
  if (text.find("<OME") == std::string::npos) return {};
  pugi::xml_document xml;
  if (!xml.load_string(text.c_str()) || !xml.child("OME").child("Image"))
    throw InputError(
        "its OME description is damaged, or lies in another file; save it as one OME-TIFF, or from ImageJ");
  return describe_ome(xml.child("OME"));
}

}  // namespace diffdvr
