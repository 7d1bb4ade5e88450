#include <array>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output_folder.hpp"
#include "cli/session.hpp"
#include "cli/volume_input.hpp"
#include "core/text.hpp"
#include "scene/frames.hpp"

namespace diffdvr {
namespace {

template <class T>
Json triple(const Vec3<T>& v) {
  return {v.x + 0, v.y + 0, v.z + 0};  // adding 0 turns -0 into 0
}

Json describe_volume(const Volume& volume) {
  constexpr std::array type_names{"u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64"};
  const VolumeStatistics found = statistics(volume);
  return {{"size", triple(volume.size)},
          {"type", type_names[static_cast<int>(volume.file_type)]},
          {"channels", volume.channels},
          {"spacing", triple(volume.spacing)},
          {"origin", triple(volume.origin)},
          {"directions", {triple(volume.directions[0]), triple(volume.directions[1]), triple(volume.directions[2])}},
          {"min", found.values.low},
          {"max", found.values.high},
          {"not_finite", found.not_finite}};
}

Json describe_scene(const Scene& scene) {
  const LoadedScene loaded = load_and_warn(scene.frames ? at_frame(scene, scene.frames->first) : scene);
  return {{"size", triple(loaded.volume->size)},
          {"views", view_cameras(loaded.scene).size()},
          {"scene", scene_to_json(loaded.scene, ".")}};
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::string text;
  for (const Json& each : value) text += (text.empty() ? "" : ", ") + plain_text(each);
  return "(" + text + ")";
}

}  // namespace

ExitStatus run_info(const Options& options) {
  const Stopwatch clock;
  const std::filesystem::path& path = options.inputs[0];
  const bool is_scene = lower(path.extension().string()) == ".json";
  const std::optional<Scene> scene = is_scene ? std::optional(read_scene(path, options.overrides)) : std::nullopt;
  const Json description = scene ? describe_scene(*scene) : describe_volume(read_input_volume(options));

  Json metrics = common_metrics(options, *open_cpu(), clock);
  metrics.update(description);
  if (!options.output.empty())
    OutputFolder(options.output, scene ? input_files(*scene) : options.inputs).finish(options, metrics);
  print_metrics(options, metrics);
  if (options.json) return ExitStatus::done;
  if (scene) {
    fmt::print("{}", json_text(description["scene"]));
  } else {
    for (const auto& [key, value] : description.items()) fmt::print("{:<12}{}\n", key, plain_text(value));
  }
  return ExitStatus::done;
}

}  // namespace diffdvr
