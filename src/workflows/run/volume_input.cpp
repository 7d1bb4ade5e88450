#include "workflows/run/volume_input.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/downsample.hpp"
#include "config/keys/scene_keys.hpp"
#include "core/error.hpp"
#include "io/json/key_json.hpp"

namespace diffdvr {
namespace {

void require_reading_key(std::string_view assignment, const std::filesystem::path& path) {
  constexpr std::array names{"array",   "frame",  "size",       "type",       "endian", "offset",
                             "spacing", "origin", "directions", "downsample", "filter"};
  const auto is_set = [&](const char* name) { return assignment.starts_with(std::string("volume.") + name); };
  if (std::ranges::any_of(names, is_set)) return;
  throw InputError("--set {} changes a scene, and {} is a volume; it takes only volume.{}",
                   assignment.substr(0, assignment.find('=')), path.string(), fmt::join(names, ", ."));
}

}  // namespace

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

Volume read_input_volume(const Options& options, const Context& context) {
  const VolumeSettings settings = input_volume_settings(options);
  Volume volume = read_volume(*settings.file);
  volume.spacing = settings.spacing.value_or(volume.spacing);
  volume.origin = settings.origin.value_or(volume.origin);
  volume.directions = settings.directions.value_or(volume.directions);
  volume = downsample(std::move(volume), settings);
  for (const std::string& warning : volume.warnings)
    context.log(Level::warning, "{}: {}", settings.file->path.string(), warning);
  return volume;
}

}  // namespace diffdvr
