#include "config/sources/layer_source.hpp"

#include <algorithm>

#include "config/placement.hpp"
#include "config/sources/volume_source.hpp"
#include "core/error.hpp"
#include "scene/values/hounsfield.hpp"
#include "scene/values/label_values.hpp"

namespace diffdvr {
namespace {

std::string extent_of(const PlacedVolume& volume, const Affine& from_world) {
  std::array<Vec3d, 8> corners = volume.corners();
  for (Vec3d& corner : corners) corner = from_world.point(corner);
  const auto [low, size] = bounds_of(corners);
  const Vec3d high = low + size;
  return fmt::format("[{:.4g}, {:.4g}, {:.4g}] to [{:.4g}, {:.4g}, {:.4g}]", low.x, low.y, low.z, high.x, high.y,
                     high.z);
}

}  // namespace

SceneFile scene_of_layer(const SceneFile& scene, const LayerSettings& layer) {
  return {.path = scene.path,
          .volume = layer.volume,
          .transfer_function = layer.transfer_function,
          .preset = layer.preset,
          .render = scene.render};
}

PlacedVolume along_with(PlacedVolume volume, const PlacedVolume& main) {
  const bool has_units = !volume.length_unit.empty() && !main.length_unit.empty();
  const double scale = has_units ? millimetres_per(volume.length_unit) / millimetres_per(main.length_unit) : 1;
  volume.index_to_world =
      main.file_to_world() * Affine{{{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}}}} * volume.index_to_file;
  return volume;
}

PlacedVolume load_layer_volume(const SceneFile& layer, const PlacedVolume& main) {
  return along_with(place_volume(source_volume(layer), settings_for_placing(layer)), main);
}

VolumeMask load_mask(const MaskSettings& mask, const PlacedVolume& main, std::vector<std::string>& warnings) {
  Volume read = within("volume.mask.file", [&] { return read_volume({.path = mask.file}); });
  if (read.has_colors()) throw InputError("volume.mask.file: it holds colours; expected one number a voxel");
  read.nominal_range.reset();
  const PlacedVolume volume = along_with(place_volume(std::move(read), {.filter = Filter::nearest}), main);
  if (const auto doubt = doubt_about_place(volume, main)) warnings.push_back("volume.mask: " + *doubt);

  const std::vector<double> labels = mask.labels.value_or(std::vector{0.0});
  const bool keeps_labels = mask.labels.has_value() != mask.invert;
  const LabelFinder finder(volume, labels);
  if (const std::vector<double> absent = mask.labels ? finder.absent() : std::vector<double>(); !absent.empty()) {
    throw InputError("volume.mask.labels: {} has no label {}; its values are {}", mask.file.string(),
                     listed_values(absent), listed_values(some_values(volume)));
  }
  Array<std::uint8_t> kept(product(volume.size));
  finder.for_each_voxel([&](std::size_t first, std::size_t end, int place) {
    std::fill(kept.data() + first, kept.data() + end, (place >= 0) == keeps_labels ? 255 : 0);
  });
  for (std::size_t i = 0; i < volume.is_missing.size(); ++i) {
    if (volume.is_missing[i]) kept[i] = mask.invert ? 255 : 0;
  }
  PlacedVolume nodes = volume.regridded(volume.size, 1);
  nodes.voxels = std::move(kept);
  return {std::make_shared<const PlacedVolume>(std::move(nodes)), mask.invert};
}

// Two convex bodies are apart if a plane parts them: one of a face, or one along an edge of each.
std::optional<std::string> doubt_about_place(const PlacedVolume& volume, const PlacedVolume& main) {
  std::vector<Vec3d> edges(main.index_to_world.axes.begin(), main.index_to_world.axes.end());
  std::ranges::copy(volume.index_to_world.axes, std::back_inserter(edges));
  bool are_apart = false;
  for (const Vec3d& first : edges) {
    for (const Vec3d& second : edges) {
      const auto along = [normal = cross(first, second)](const PlacedVolume& each) {
        std::array<double, 8> places{};
        std::ranges::transform(each.corners(), places.begin(),
                               [&](const Vec3d& corner) { return dot(corner, normal); });
        return std::ranges::minmax(places);
      };
      are_apart = are_apart || along(volume).min > along(main).max || along(volume).max < along(main).min;
    }
  }
  if (!are_apart) return std::nullopt;
  const Affine to_file = main.file_to_world().inverse();
  return fmt::format(
      "it lies wholly outside the main volume, from {}, and that from {}{}; check that their files are in one space",
      extent_of(volume, to_file), extent_of(main, to_file), main.is_anatomical ? " in LPS" : "");
}

}  // namespace diffdvr
