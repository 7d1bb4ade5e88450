#include "workflows/init.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "config/first/first_scene.hpp"
#include "config/scan/first_scan_scene.hpp"
#include "config/sources/volume_source.hpp"
#include "core/error.hpp"
#include "io/json/paths.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/stream/file.hpp"
#include "workflows/run/session.hpp"
#include "workflows/run/volume_input.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_volumes = max_layers + 1;

fs::path scene_path(const Options& options) {
  std::error_code ignored;
  const bool is_folder = !options.output.has_filename() || fs::is_directory(options.output, ignored);
  fs::path path = is_folder ? options.output / scene_name(options.inputs[0]) : options.output;
  if (ending_of(path) != ".json")
    throw InputError("--output: found {}; expected a name that ends in .json, or a folder", path.string());
  return path;
}

bool is_rgb(const std::vector<NamedValue>& channels) {
  constexpr std::array<std::string_view, 4> names{"red", "green", "blue", "alpha"};
  return (channels.size() == 3 || channels.size() == 4) &&
         std::ranges::equal(channels, std::span(names).first(channels.size()), {}, &NamedValue::name);
}

/// Reads the first input, and its channels as inputs of their own while there is room for them.
void add_inputs(std::vector<FirstInput>& inputs, const Options& options, const Context& context) {
  VolumeSettings settings = input_volume_settings(options);
  if (!options.inputs[0].has_filename()) settings.file->path = options.inputs[0].parent_path();
  VolumeSettings whole = input_volume_settings(options);
  whole.downsample = 1;
  if (whole.is_neural()) return inputs.push_back({look_at(read_network(whole), options, context), settings});
  const auto read = [&](std::optional<int> channel) {
    settings.file->channel = whole.file->channel = channel;
    return FirstInput{read_volume_file(whole), settings};
  };
  const std::optional<int> chosen = settings.file->channel;
  FirstInput first = read(chosen.value_or(0));
  std::size_t count = chosen ? 1 : first.volume.file_channels.size();
  if (count == 0) first.settings.file->channel.reset();
  if (count > 1 && (first.volume.is_vector || is_rgb(first.volume.file_channels))) {
    first = read(first.volume.is_vector ? std::optional(VolumeFile::magnitude) : std::nullopt);
    count = 1;
  }
  if (const std::size_t room = max_volumes - inputs.size(); count > room) {
    first.volume.warnings.push_back(
        fmt::format("a scene has room for only the first {} of its {} channels", room, count));
    count = room;
  }
  context.warn(options.inputs[0].string(), first.volume.warnings);
  inputs.push_back(std::move(first));
  for (int channel = 1; std::cmp_less(channel, count); ++channel) inputs.push_back(read(channel));
}

SceneText scene_of_volumes(const Options& options, const Context& context, const fs::path& folder) {
  std::vector<FirstInput> inputs;
  for (const fs::path& path : options.inputs) {
    if (inputs.size() == max_volumes)
      throw InputError("{}: a scene has room for {} volumes or channels, and the files before it fill that",
                       path.string(), max_volumes);
    Options one = options;
    one.inputs = {path};
    add_inputs(inputs, one, context);
  }
  const FirstScene first = first_scene(std::move(inputs));
  return {first_scene_text(first, folder), first.kind};
}

/// Files for graphics have y up, and those from CAD and scanners z.
SceneText scene_of_mesh(const Options& options, const Context& context, const fs::path& folder) {
  const fs::path& input = options.inputs[0];
  if (!options.overrides.empty())
    throw InputError("--set is for volumes; change the scene that init writes for the mesh");
  const Mesh mesh = read_mesh(input);
  context.warn(input.string(), mesh.warnings);
  const Json file = scene_to_json({.meshes = {{{.file = input}}}}, folder)["meshes"][0]["file"];
  const bool has_z_up = ending_of(input) == ".stl" || ending_of(input) == ".ply";
  return {json_text({{"meshes", Json::array({{{"file", file}}})},
                     {"camera", {{"yaw", 30}, {"pitch", 20}, {"up", has_z_up ? "+z" : "+y"}}},
                     {"render", {{"shading", true}}}}),
          fmt::format("a mesh of {} triangles", mesh.triangles.size())};
}

SceneText scene_of_scan(const Options& options, const Context& context, const fs::path& folder) {
  const FirstScanScene first = first_scan_scene(options.inputs[0], options.overrides, folder);
  context.warn(options.inputs[0].string(), first.warnings);
  return {first.text, first.kind, "reconstruct"};
}

void require_suitable(const fs::path& input, const Options& options) {
  if (ending_of(input) == ".json")
    throw InputError("{}: it is a scene already; show it with: diffdvr render {}", input.string(), shell_word(input));
  if (options.inputs.size() == 1) return;
  if (is_mesh_name(input) || is_network_name(input) || is_meant_as_scan(input, options.overrides))
    throw InputError("{}: only volumes of voxels can be layers; give init this file alone", input.string());
}

}  // namespace

fs::path scene_name(const fs::path& volume) {
  std::error_code ignored;
  const bool is_pattern = !fs::exists(volume, ignored);
  if (is_pattern || fs::is_directory(volume, ignored)) {
    const fs::path folder = fs::absolute((is_pattern ? volume.parent_path() : volume) / ".").lexically_normal();
    const std::string name = folder.parent_path().filename().string();
    return (name.empty() ? "scene" : name) + ".json";
  }
  const std::string ending = ending_of(volume);
  const fs::path name = ending == ".gz" || ending == ".bz2" ? volume.stem() : volume.filename();
  return name.stem().string() + ".json";
}

SceneText initial_scene(const Options& options, const Context& context, const fs::path& folder) {
  const fs::path& input = options.inputs[0];
  for (const fs::path& each : options.inputs) require_suitable(each, options);
  const auto scene_of = is_mesh_name(input)                          ? scene_of_mesh
                        : is_meant_as_scan(input, options.overrides) ? scene_of_scan
                                                                     : scene_of_volumes;
  return scene_of(options, context, folder);
}

Result run_init(const Options& options, const Context& context) {
  const Stopwatch clock;
  require_suitable(options.inputs[0], options);  // a scene's own file would seem to be in the way
  const fs::path path = scene_path(options);
  std::error_code ignored;
  if (!options.force && fs::exists(fs::symlink_status(path, ignored)))
    throw InputError("{} exists; name another file with -o, or replace it with --force", path.string());

  const auto [text, kind, next_command] = initial_scene(options, context, path.parent_path());
  OutputFolder(path.parent_path(), options.inputs).write(path.filename().string(), text);
  context.log(Level::note, "Wrote {}, for {}. Next:\n  diffdvr {} {}", path.string(), kind, next_command,
              shell_word(path));

  Json metrics = common_metrics(options, *open_cpu(), clock);
  metrics["scene"] = path.string();
  return {metrics};
}

}  // namespace diffdvr
