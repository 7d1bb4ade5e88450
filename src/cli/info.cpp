#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output_folder.hpp"
#include "cli/session.hpp"
#include "cli/volume_input.hpp"
#include "io/stream/file.hpp"
#include "scene/frames.hpp"
#include "scene/hounsfield.hpp"
#include "scene/missing_values.hpp"
#include "scene/presets.hpp"
#include "scene/value_sample.hpp"

namespace diffdvr {
namespace {

template <class T>
Json triple(const Vec3<T>& v) {
  return {v.x + 0, v.y + 0, v.z + 0};  // adding 0 turns -0 into 0
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Equal bins from the least value to the greatest. A large volume is sampled.
Json describe_histogram(const Volume& volume, const Range& range) {
  constexpr int most_bins = 16, sample_side = 128;
  std::vector<double> values = sample_values(volume, sample_side).sorted();
  std::erase_if(values, [&](double value) { return value < range.low || value > range.high; });
  if (volume.channels != 1 || values.empty()) return {};
  // Bins that hold the same count of whole numbers form no comb.
  const bool is_whole =
      range.high - range.low < 1e9 && std::ranges::all_of(values, [](double v) { return v == std::floor(v); });
  const double span = range.high - range.low + (is_whole ? 1 : 0);
  const double width = is_whole ? std::ceil(span / most_bins) : span / most_bins;
  std::vector<double> shares(span == 0 ? 1 : is_whole ? static_cast<std::size_t>(std::ceil(span / width)) : most_bins);
  for (const double value : values) {
    const double place = width > 0 ? (value - range.low) / width : 0;
    ++shares[place < static_cast<double>(shares.size()) ? static_cast<std::size_t>(place) : shares.size() - 1];
  }
  for (double& share : shares) share /= static_cast<double>(values.size());
  return {{"first", range.low}, {"width", width}, {"shares", shares}};
}

void print_histogram(const Json& histogram) {
  constexpr double longest_bar = 40, decades = 5;
  const std::vector<double> shares = histogram["shares"];
  const double first = histogram["first"], width = histogram["width"], most = std::ranges::max(shares);
  fmt::print("histogram   the share of the voxels from each value on; the bars are logarithmic\n");
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double bar = shares[i] > 0 ? std::max(longest_bar * (1 + std::log10(shares[i] / most) / decades), 1.0) : 0;
    fmt::print("{:>14.6g} {:>7.3f}% {}\n", first + width * i, 100 * shares[i], std::string(std::lround(bar), '#'));
  }
}

Json describe_volume(const Volume& volume) {
  const VolumeStatistics found = statistics(volume);
  const bool is_ct = is_hounsfield(volume);
  const Range measured = measured_range(volume);
  return {{"size", triple(volume.size)},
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
}

Json describe_scene(const LoadedScene& loaded) {
  return {{"size", triple(loaded.volume->size)},
          {"views", view_cameras(loaded.scene).size()},
          {"scene", scene_to_json(loaded.scene, ".")}};
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_null()) return "not given";
  if (value.is_boolean()) return value ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::string text;
  for (const Json& each : value) text += (text.empty() ? "" : ", ") + plain_text(each);
  return "(" + text + ")";
}

void print_volume(const Json& description) {
  for (const auto& [key, value] : description.items()) {
    if (key != "histogram") fmt::print("{:<12}{}\n", key, plain_text(value));
  }
  if (!description["histogram"].is_null()) print_histogram(description["histogram"]);
}

LoadedScene load_first_frame(const Options& options) {
  const Scene scene = read_scene(options.inputs[0], options.overrides);
  return load_and_warn(scene.frames ? at_frame(scene, scene.frames->first) : scene);
}

}  // namespace

ExitStatus run_info(const Options& options) {
  const Stopwatch clock;
  const std::filesystem::path& path = options.inputs[0];
  const bool is_scene = ending_of(path) == ".json";
  const std::optional<LoadedScene> loaded = is_scene ? std::optional(load_first_frame(options)) : std::nullopt;
  const Json description = loaded ? describe_scene(*loaded) : describe_volume(read_input_volume(options));

  Json metrics = common_metrics(options, *open_cpu(), clock);
  metrics.update(description);
  if (!options.output.empty()) {
    const OutputFolder folder(options.output, loaded ? input_files(loaded->scene) : options.inputs);
    if (loaded && loaded->volume->channels == 1)
      folder.write(paraview_preset_name, paraview_preset(loaded->scene, *loaded->volume));
    folder.finish(options, metrics);
  }
  print_metrics(options, metrics);
  if (options.json) return ExitStatus::done;
  if (loaded) {
    fmt::print("{}", json_text(description["scene"]));
  } else {
    print_volume(description);
  }
  return ExitStatus::done;
}

}  // namespace diffdvr
