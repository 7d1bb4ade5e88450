#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "config/frames.hpp"
#include "config/preset_lookup.hpp"
#include "config/sources/volume_source.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/stream/file.hpp"
#include "scene/mesh/orientation.hpp"
#include "scene/values/hounsfield.hpp"
#include "scene/values/missing_values.hpp"
#include "scene/values/value_sample.hpp"
#include "workflows/output/output_folder.hpp"
#include "workflows/run/session.hpp"
#include "workflows/run/volume_input.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

template <class T>
Json triple(const Vec3<T>& v) {
  return {v.x + 0, v.y + 0, v.z + 0};  // adding 0 turns -0 into 0
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Equal bins from the least value to the greatest. A large volume is sampled.
Json describe_histogram(const Volume& volume, const Range& range) {
  constexpr int max_bins = 16, sample_side = 128;
  std::vector<double> values = sample_values(volume, sample_side).sorted();
  std::erase_if(values, [&](double value) { return value < range.low || value > range.high; });
  if (volume.has_colors() || values.empty()) return {};
  // Bins that hold the same count of whole numbers form no comb.
  const bool is_whole =
      range.high - range.low < 1e9 && std::ranges::all_of(values, [](double v) { return v == std::floor(v); });
  const double span = range.high - range.low + (is_whole ? 1 : 0);
  const double width = is_whole ? std::ceil(span / max_bins) : span / max_bins;
  std::vector<double> shares(span == 0 ? 1 : is_whole ? static_cast<std::size_t>(std::ceil(span / width)) : max_bins);
  for (const double value : values) {
    const double place = width > 0 ? (value - range.low) / width : 0;
    ++shares[place < static_cast<double>(shares.size()) ? static_cast<std::size_t>(place) : shares.size() - 1];
  }
  for (double& share : shares) share /= static_cast<double>(values.size());
  return {{"first", range.low}, {"width", width}, {"shares", shares}};
}

Json describe_named(const std::vector<NamedValue>& all, const char* key) {
  Json list = Json::array();
  for (const auto& [value, name, color] : all) {
    list.push_back({{key, static_cast<std::int64_t>(value)},
                    {"name", text_or_null(name)},
                    {"color", color ? triple(*color) : Json()}});
  }
  return list;
}

Json describe_volume(const Volume& volume) {
  const VolumeStatistics found = statistics(volume);
  const bool is_ct = is_hounsfield(volume);
  const Range measured = measured_range(volume);
  Json description{
      {"size", triple(volume.size)},
      {"type", scalar_name(volume.file_type)},
      {"channels", volume.channels},
      {"spacing", triple(volume.spacing)},
      {"length_unit", text_or_null(volume.length_unit)},
      {"origin", triple(volume.origin)},
      {"directions", {triple(volume.directions[0]), triple(volume.directions[1]), triple(volume.directions[2])}},
      {"anatomical", volume.is_anatomical},
      {"modality", text_or_null(volume.modality)},
      {"hounsfield", is_ct},
      {"name", text_or_null(volume.name)},
      {"labels", volume.is_labels},
      {"padding", volume.padding ? Json{volume.padding->low, volume.padding->high} : Json()},
      {"min", is_ct ? found.values.low : measured.low},
      {"max", is_ct ? found.values.high : measured.high},
      {"not_finite", found.not_finite},
      {"histogram", describe_histogram(volume, measured)}};
  if (!volume.statistic.empty()) description["statistic"] = volume.statistic;
  if (volume.is_vector) description["vector"] = true;
  if (!volume.file_channels.empty()) description["file_channels"] = describe_named(volume.file_channels, "channel");
  if (!volume.labels.empty()) description["label_table"] = describe_named(volume.labels, "value");
  return description;
}

Json describe_mesh(const std::filesystem::path& path, const Context& context) {
  Mesh mesh = read_mesh(path);
  context.warn(path.string(), mesh.warnings);
  const Box bounds = bounds_of(mesh.vertices);
  return {{"vertices", mesh.vertices.size()},    {"triangles", mesh.triangles.size()},
          {"closed", orient_outward(mesh) == 0}, {"textures", mesh.textures.size()},
          {"low", triple(bounds.min)},           {"high", triple(bounds.min + bounds.size)}};
}

Json describe_input(const Options& options, const Context& context) {
  if (is_mesh_name(options.inputs[0])) return describe_mesh(options.inputs[0], context);
  const VolumeSettings settings = input_volume_settings(options);
  if (!settings.is_neural()) return describe_volume(read_input_volume(options, context));
  const NeuralVolume volume = read_network(settings);
  Json description = describe_volume(look_at(volume, options, context));
  description.update(
      {{"size", triple(volume.header.size)},
       {"spacing", triple(volume.header.spacing)},
       {"range", volume.header.nominal_range ? Json{volume.header.nominal_range->low, volume.header.nominal_range->high}
                                             : Json()},
       {"weights", volume.network->weights.size()},
       {"config", Json::parse(volume.network->config)}});
  return description;
}

Json describe_scene(const LoadedScene& loaded) {
  return {{"size", triple(loaded.scene.volume->size)},
          {"views", view_cameras(loaded.file).size()},
          {"scene", scene_to_json(loaded.file, ".")}};
}

LoadedScene load_first_frame(const Options& options, const Context& context) {
  const SceneFile scene = input_scene(options, options.inputs[0]);
  return load_and_warn(context, scene.frames ? at_frame(scene, scene.frames->first) : scene);
}

}  // namespace

Result run_info(const Options& options, const Context& context) {
  const Stopwatch clock;
  const bool is_scene = is_scene_input(options);
  const std::optional<LoadedScene> loaded = is_scene ? std::optional(load_first_frame(options, context)) : std::nullopt;
  const Json description = loaded ? describe_scene(*loaded) : describe_input(options, context);

  Json metrics = common_metrics(options, *open_cpu(), clock);
  metrics.update(description);
  if (!options.output.empty()) {
    const OutputFolder folder(options.output, loaded ? loaded->input_files() : options.inputs);
    if (loaded && !loaded->scene.volume->has_colors() && !loaded->file.has_only_meshes()) {
      const ExportedPresets presets = export_presets(loaded->file, *loaded->scene.volume);
      context.warn(options.inputs[0].string(), presets.warnings);
      for (const auto& [name, text] : presets.files) folder.write(name, text);
    }
    folder.finish(options, metrics);
  }
  return {metrics};
}

}  // namespace diffdvr
