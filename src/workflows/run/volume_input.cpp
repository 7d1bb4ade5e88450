#include "workflows/run/volume_input.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/downsample.hpp"
#include "config/keys/scene_keys.hpp"
#include "config/sources/volume_source.hpp"
#include "core/error.hpp"
#include "io/json/key_json.hpp"
#include "io/stream/file.hpp"
#include "neural/nodes.hpp"

namespace diffdvr {
namespace {

void require_reading_key(std::string_view assignment, const std::filesystem::path& path) {
  constexpr std::array names{"array",  "frame",   "channel", "size",       "type",       "endian",
                             "offset", "spacing", "origin",  "directions", "downsample", "filter"};
  const auto is_set = [&](const char* name) { return assignment.starts_with(std::string("volume.") + name); };
  if (std::ranges::any_of(names, is_set)) return;
  throw InputError("--set {} changes a scene, and {} is a volume; it takes only volume.{}",
                   assignment.substr(0, assignment.find('=')), path.string(), fmt::join(names, ", ."));
}

Volume with_warnings_logged(Volume volume, const Options& options, const Context& context) {
  context.warn(options.inputs[0].string(), volume.warnings);
  return volume;
}

}  // namespace

void refuse_to_replace(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& to) {
  for (const std::filesystem::path& input : inputs) {
    if (is_same_file(input, to))
      throw InputError("{} is an input, and would be overwritten; give the result another name", to.string());
  }
}

VolumeSettings input_volume_settings(const Options& options) {
  const std::filesystem::path& path = options.inputs[0];
  for (const std::string& assignment : options.overrides) require_reading_key(assignment, path);
  SceneFile scene;
  within(path.string(), [&] {
    // The real name stays out of the JSON, whose rules for paths are not the command line's.
    Json json{{"volume", {{"file", "file"}}}};
    keys::Source source;
    for (const std::string& assignment : options.overrides) {
      SceneFile scratch;
      keys::apply_override(keys::scene_keys(scratch), assignment, json, source);
    }
    keys::read(keys::scene_keys(scene), json, source);
  });
  scene.volume.file->path = path;
  return scene.volume;
}

Volume input_volume(const Options& options, const SlabSink* slabs) {
  VolumeSettings settings = input_volume_settings(options);
  if (settings.downsample == 1) settings.file->slabs = slabs;
  return downsample(read_volume_file(settings), settings);
}

Volume read_input_volume(const Options& options, const Context& context) {
  return with_warnings_logged(input_volume(options), options, context);
}

Volume look_at(const NeuralVolume& volume, const Options& options, const Context& context) {
  constexpr int max_side = 128;
  return with_warnings_logged(expanded(volume, at_most(volume.header.size, max_side)), options, context);
}

}  // namespace diffdvr
