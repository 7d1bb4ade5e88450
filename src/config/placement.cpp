#include "config/placement.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "config/downsample.hpp"
#include "config/sources/volume_source.hpp"
#include "core/error.hpp"
#include "io/stream/chunks.hpp"
#include "neural/nodes.hpp"
#include "scene/placed_network.hpp"
#include "scene/values/hounsfield.hpp"
#include "scene/values/missing_values.hpp"

namespace diffdvr {
namespace {

Range default_range(const Volume& volume) {
  return volume.nominal_range ? *volume.nominal_range : range_for_values(measured_range(volume));
}

/// Each value becomes offset + scale * value, or NaN if it is not finite. Returns how many were not.
std::int64_t to_densities(Array<float>& values, double scale, double offset) {
  std::atomic<std::int64_t> not_finite = 0;
  for_each_chunk(values.size(), 1, [&](std::size_t begin, std::size_t end) {
    // Half the greatest float, so that the difference of two neighbours is finite too.
    constexpr double greatest = std::numeric_limits<float>::max() / 2;
    std::int64_t count = 0;
    for (float& value : std::span(values).subspan(begin, end - begin)) {
      const bool finite = std::isfinite(value);
      const auto density = static_cast<float>(std::min(std::max(offset + scale * value, -greatest), greatest));
      value = finite ? density : std::numeric_limits<float>::quiet_NaN();
      count += finite ? 0 : 1;
    }
    not_finite += count;
  });
  return not_finite;
}

/// Makes 0 of each NaN, and returns where they were.
std::vector<bool> clear_missing(Array<float>& values) {
  std::vector<bool> is_missing(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) continue;
    is_missing[i] = true;
    values[i] = 0;
  }
  return is_missing;
}

/// `had_padding` says that some NaN may stand for the file's own value for missing data.
void make_finite_densities(PlacedVolume& volume, Array<float>& values, bool had_padding) {
  const std::int64_t count = to_densities(values, std::exchange(volume.scale, 1), std::exchange(volume.offset, 0));
  if (count == 0) return;
  const bool colors = volume.has_colors();
  std::vector<bool> is_missing = clear_missing(values);
  if (!colors) volume.is_missing = std::move(is_missing);
  volume.warnings.push_back(
      fmt::format("{} of {} {} are {}, and count as {}0", count, values.size(), colors ? "values" : "voxels",
                  had_padding ? "missing (the file's fill or padding value)" : "not finite (NaN or infinite)",
                  colors ? "" : "density "));
}

Affine box_map(const Box& box, const Size3& size) {
  Affine map{.origin = box.min};
  for (int axis = 0; axis < 3; ++axis) map.axes[axis][axis] = box.size[axis] / last_node(size)[axis];
  return map;
}

/// The original DiffDVR spreads the nodes over n voxel sizes, and shifts them down by half a spacing.
Box original_box(const Volume& volume, bool synthetic) {
  Box box{.size = synthetic ? Vec3d{1, 1, 1} : vec3<double>(volume.size) * volume.spacing};
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = -box.size[axis] / 2 - box.size[axis] / (2 * last_node(volume.size)[axis]);
  }
  return box;
}

Affine index_to_world(const Volume& volume, const VolumeSettings& settings) {
  if (settings.box) return box_map(*settings.box, volume.size);
  if (settings.placement == Placement::original) {
    return box_map(original_box(volume, settings.synthetic.has_value()), volume.size);
  }
  const Vec3d edges = volume.spacing * last_node(volume.size);
  const double unit_length = settings.placement == Placement::unit ? std::max({edges.x, edges.y, edges.z}) : 1;
  Affine map;
  for (int axis = 0; axis < 3; ++axis) map.axes[axis] = volume.directions[axis] * (volume.spacing[axis] / unit_length);
  map.origin = settings.placement == Placement::world ? volume.origin : -map.vector(last_node(volume.size) / 2);
  return map;
}

/// All but the values.
PlacedVolume box_of(Volume& volume, const Range& range, bool is_ct, const VolumeSettings& settings) {
  const double width = range.high - range.low;
  const double scale = volume.slope / width, offset = (volume.intercept - range.low) / width;
  if (!std::isfinite(scale) || !std::isfinite(offset))
    throw InputError("volume.range: [{:g}, {:g}] is too narrow for this volume's values", range.low, range.high);
  return {.size = volume.size,
          .channels = volume.channels,
          .scale = scale,
          .offset = offset,
          .range = range,
          .index_to_world = index_to_world(volume, settings),
          .index_to_file = index_to_file(volume),
          .warnings = std::move(volume.warnings),
          .length_unit = volume.length_unit,
          .is_anatomical = volume.is_anatomical,
          .is_hounsfield = is_ct,
          .name = volume.name,
          .labels = volume.labels};
}

Range range_of(const Volume& volume, const VolumeSettings& settings) {
  return volume.has_colors() ? Range{} : settings.range ? *settings.range : default_range(volume);
}

PlacedVolume place_network(NeuralVolume volume, const VolumeSettings& settings) {
  constexpr int sample_side = 32;
  const Volume sample = expanded(volume, at_most(volume.header.size, sample_side));
  return with_network(box_of(volume.header, range_of(sample, settings), is_hounsfield(sample), settings),
                      volume.network);
}

}  // namespace

Range range_for_values(const Range& values) {
  if (values.low < values.high) return values;
  return {values.high - std::max(1.0, std::abs(values.high)), values.high};  // a constant volume has density 1
}

Affine index_to_file(const Volume& volume) {
  Affine map{.origin = volume.origin};
  for (int axis = 0; axis < 3; ++axis) map.axes[axis] = volume.directions[axis] * volume.spacing[axis];
  return map;
}

PlacedVolume load_volume(const SceneFile& scene) {
  return within(scene.path.string(), [&] {
    // A tape holds a network's values at a ray's samples, and a pose asks for them at any number of roots.
    if (scene.volume.is_neural() && !scene.deformation) return place_network(read_network(scene.volume), scene.volume);
    return place_volume(source_volume(scene), settings_for_placing(scene));
  });
}

VolumeSettings settings_for_placing(const SceneFile& scene) {
  VolumeSettings settings = scene.volume;
  if (scene.transfer_function && scene.transfer_function->type == TransferFunction::Type::labels)
    settings.filter = Filter::nearest;
  return settings;
}

bool has_voxels(const SceneFile& scene) { return scene.volume.file || scene.volume.synthetic || scene.volume.network; }

PlacedVolume place_grid(const SceneFile& scene) {
  const VolumeSettings& settings = scene.volume;
  if (!settings.size || settings.downsample != 1) return load_volume(scene);
  Volume header = with_geometry({.size = *settings.size}, settings);
  return within(scene.path.string(), [&] { return box_of(header, settings.range.value_or(Range()), false, settings); });
}

PlacedVolume place_volume(Volume volume, const VolumeSettings& settings) {
  const bool is_ct = is_hounsfield(volume);
  const Range range = range_of(volume, settings);
  return place_volume(std::move(volume), settings, range, is_ct);
}

PlacedVolume place_volume(Volume volume, const VolumeSettings& settings, const Range& range, bool is_ct) {
  volume = with_geometry(std::move(volume), settings);
  if (volume.is_labels && settings.filter != Filter::nearest) {
    volume.warnings.emplace_back(
        R"(it holds labels, and interpolation makes other labels where two meet; set transfer_function.type to "labels", or volume.filter to "nearest")");
  }
  volume = downsample(std::move(volume), settings);
  // A CT scan's padding is air or less, and stays in its 16 bits.
  const bool has_padding = volume.padding && !is_ct;
  if (is_ct) clear_dense_padding(volume);
  if (has_padding) replace_padding_with_nan(volume);
  PlacedVolume placed = box_of(volume, range, is_ct, settings);
  placed.voxels = std::move(volume.voxels);
  if (auto* floats = std::get_if<Array<float>>(&placed.voxels)) make_finite_densities(placed, *floats, has_padding);
  return placed;
}

}  // namespace diffdvr
