// The keys of `transfer_function`.
#include <algorithm>
#include <memory>

#include "config/keys/scene_keys.hpp"
#include "core/error.hpp"
#include "io/stream/file.hpp"

namespace diffdvr::keys {
namespace {

Value texel(TransferEntry& entry) {
  const auto channel = number(intensity);
  return row("[red, green, blue, absorption]", {channel(entry.color.x), channel(entry.color.y), channel(entry.color.z),
                                                number(not_negative)(entry.absorption)});
}

Value point_keys(TransferEntry& entry) {
  return {Section{{
      key("density", entry.density, number(physical), "Where it lies.").required(),
      key("color", entry.color, color, "1 is full intensity.").required(),
      key("absorption", entry.absorption, number(not_negative), "Per unit of world length.").required(),
  }}};
}

Value peak_keys(TransferEntry& entry) {
  Value value = point_keys(entry);
  const Bounds widths{.least = 0, .most = physical.most, .above_least = true};
  std::get<Section>(value.shape)
      .keys.push_back(key("width", entry.width, number(widths), "The standard deviation.").required());
  return value;
}

void require_rising(const std::vector<TransferEntry>& points) {
  const auto fall = std::ranges::is_sorted_until(points, {}, &TransferEntry::density);
  if (fall == points.end()) return;
  throw InputError("density falls from {} to {} at [{}]; list the points by rising density", (fall - 1)->density,
                   fall->density, fall - points.begin());
}

Value function_type(TransferFunction& f, std::optional<PresetChoice>& named) {
  const Names names{"identity", "texture", "linear", "gaussian", "preshaded", "attenuation", "preset"};
  const std::size_t preset = names.size() - 1;
  return {Choice{names, named ? preset : static_cast<std::size_t>(f.type), [&f, &named, preset](std::size_t index) {
                   if (index == preset) return;
                   f = {.type = static_cast<TransferFunction::Type>(index)};
                   named.reset();
                 }}};
}

Value preset_name(PresetChoice& preset) { return text(preset.name); }
Value preset_file(PresetChoice& preset) { return path(present(preset.file)); }
Value preset_rescale(PresetChoice& preset) { return flag(present(preset.rescale)); }
Value preset_distance(PresetChoice& preset) { return number(positive)(present(preset.unit_distance)); }

/// A file of them is looked up as any other function's file is.
Value texels(std::vector<TransferEntry>& entries, std::optional<PresetChoice>& preset) {
  const auto file = std::make_shared<std::filesystem::path>();
  const auto choose = [&preset, file] {
    if (ending_of(*file) != ".npy") throw InputError("found {}; expected a list, or a .npy", file->string());
    preset = PresetChoice{.file = *file};
  };
  return {Either{{list(texel, 1, max_entries)(entries), then(path(*file), choose)}}};
}

Value function_keys(TransferFunction& f, std::optional<PresetChoice>& preset) {
  const auto texel_form = [&preset](std::vector<TransferEntry>& entries) { return texels(entries, preset); };
  const auto type = [&preset](TransferFunction& function) { return function_type(function, preset); };
  return {Section{{
      key("type", f, type,
          "`preshaded` is for a volume that holds colour and absorption itself; `attenuation` is for X-rays. `name` or "
          "`file` implies `preset`.")
          .required_without({"name", "file"}),
      key("name", preset, preset_name, "A [built-in function](transfer_functions.md), or one of several in `file`.")
          .only({"preset"})
          .written_if(preset && !preset->name.empty()),
      key("file", preset, preset_file,
          "A scene, a function alone, a `.npy` of texels, or a preset of ParaView, VolView or 3D Slicer.")
          .only({"preset"})
          .replaces({"name"})
          .written_if(preset && preset->file),
      key("rescale", preset, preset_rescale,
          "Whether another tool's preset is stretched over `volume.range`. If absent, as in that tool.")
          .only({"preset"})
          .needs({"file"})
          .written_if(preset && preset->rescale),
      key("unit_distance", preset, preset_distance,
          "The length that its opacities are for, in the volume file's unit. If absent, as in that tool.")
          .only({"preset"})
          .needs({"file"})
          .written_if(preset && preset->unit_distance),
      key("color", f.color, number(intensity), "The grey at density 1; it falls to 0 at density 0.").only({"identity"}),
      key("absorption", f.absorption, number(not_negative), "The same for absorption, per unit of world length.")
          .only({"identity"}),
      key("scale", f.scale, number(not_negative), "Absorption is scale x max(0, value - zero), in the file's values.")
          .only({"attenuation"}),
      key("zero", f.zero, number(physical), "The value of empty space: -1000 in Hounsfield units.")
          .only({"attenuation"}),
      key("units", f.units, choice({"density", "data"}),
          "`data` gives densities and widths in the file's values, such as Hounsfield units.")
          .only({"linear", "gaussian"})
          .written_if(f.units != TransferFunction::Units::density),
      key("texels", f.entries, texel_form,
          "Texel i of R lies at density (i + 0.5) / R. A path names a `.npy` of [R, 4].")
          .only({"texture"})
          .required(),
      key("points", f.entries, checked(list(point_keys, 1, max_entries), require_rising),
          "By rising density. The function is linear between them, and constant outside.")
          .only({"linear"})
          .required(),
      key("peaks", f.entries, list(peak_keys, 1, max_entries), "Bell curves, which are summed.")
          .only({"gaussian"})
          .required(),
  }}};
}

}  // namespace

Value transfer_function_keys(std::optional<TransferFunction>& function, std::optional<PresetChoice>& preset) {
  if (!function && !preset) preset.emplace();  // until a type says otherwise
  // A function that is being written has no name, and no use for one.
  const Value name = preset ? preset_name(*preset) : Value{static_cast<std::string*>(nullptr)};
  return {Either{{name, function_keys(present(function), preset)}, 1}};
}

}  // namespace diffdvr::keys
