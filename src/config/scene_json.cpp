#include "config/scene_json.hpp"

#include <nlohmann/json.hpp>

#include "config/foreign/nerf.hpp"
#include "config/foreign/original.hpp"
#include "config/keys/scene_keys.hpp"
#include "config/scan/scan_views.hpp"
#include "config/views_file.hpp"
#include "core/error.hpp"
#include "io/json/json_text.hpp"
#include "io/json/key_json.hpp"
#include "io/json/paths.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/scan/scan_geometry.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view introduction = R"(# Scene files
<!-- Generated from the table in src/config/keys/scene_keys.cpp. To refresh it, run config_tests with DIFFDVR_UPDATE_DOCS=1. -->

A scene is a JSON file in UTF-8. Only `volume` is required, or `meshes`: the default camera frames it, and the default
transfer function shows it.

```jsonc
{
  "volume": {"file": "../volumes/head.nii.gz"},
  "camera": {"yaw": 60, "pitch": 15},  // comments are allowed
  "views": {"type": "orbit", "count": 12}
}
```

- Angles are in degrees. Named values may be in any letter case; keys may not. An unknown key is an error.
- Paths are relative to the file, with `/` or `\\`.
- A file may have up to 16 MiB and 64 levels. Its views times its frames may come to 10,000,000 images.
- `diffdvr schema` prints these keys as a JSON Schema, for editors.
- Settings files of the [original DiffDVR](original.md) are read as scenes too.

## Changing keys on the command line
`--set KEY=VALUE` takes a dotted key, and JSON or bare text. Its paths are relative to the working folder.

| example | effect |
|---|---|
| `--set render.width=1024` | sets a key, and adds its section if there is none |
| `--set 'camera.center=[0,0,0.1]'` | sets a list or an object as a whole |
| `--set transfer_function.points.0.absorption=5` | reaches into a list, counting from 0 |
| `--set views=null` | removes a key |
| `--set volume.file=other.nii` | drops what the key stands in place of, here `synthetic` and its `size` |
| `--set transfer_function.type=identity` | drops the keys that only the former type has |

## Keys beside the sections
)";

Json read_scene_json(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    throw InputError("{}: it is a folder, not a scene; if it holds a volume's slices, make one with: diffdvr init {}",
                     path.string(), shell_word(path));
  }
  require_file(path);
  if (is_volume_name(path) || is_mesh_name(path) || is_scan_name(path)) {
    const char* kind = is_mesh_name(path) ? "mesh" : is_scan_file(path) ? "scan" : "volume";
    throw InputError("{}: it is a {}, not a scene; make one for it with: diffdvr init {}", path.string(), kind,
                     shell_word(path));
  }
  return parse_json(read_settings_text(path, "a scene"), path.string());
}

/// A weight of 0 is a choice, which a command's defaults must not undo.
void keep_zero_weights(SceneFile& scene, const Json& objective) {
  for (const auto& term : objective.items()) {
    if (term.value() == 0) scene.zero_terms.push_back(term.key());
  }
  const bool names_prior = objective.contains("smoothness") || objective.contains("total_variation");
  if (names_prior && scene.objective->smoothness == 0 && scene.objective->total_variation == 0)
    keys::present(scene.optimize).prior = 0;
}

void require_few_enough_images(const SceneFile& scene) {
  constexpr std::int64_t max_images = 10'000'000;
  if (!scene.frames || !scene.views) return;
  const std::int64_t frames = (scene.frames->last - scene.frames->first) / scene.frames->step + 1;
  const std::int64_t views =
      scene.views->type == Views::Type::list ? std::ssize(scene.views->cameras) : scene.views->count;
  if (frames * views <= max_images) return;
  throw InputError(
      "frames: {} frames of {} views are {} images, over the limit of {}; use fewer views, or split the "
      "frames among several runs",
      frames, views, frames * views, max_images);
}

/// Defaults and rules that reach across sections.
void finish_scene(SceneFile& scene, const Json& json) {
  const auto given = [&](const char* section, const char* key) {
    return json.contains(section) && json[section].contains(key);
  };
  const bool scanner = scene.views && scene.views->is_scanner();
  if (scanner && !given("volume", "placement") && !scene.volume.box) scene.volume.placement = Placement::centered;
  require_few_enough_images(scene);
  if (scene.objective) keep_zero_weights(scene, json["objective"]);
  if (scene.meshes && scene.meshes->empty()) scene.meshes.reset();
  if (!given("reference", "projections")) {
    const bool may_lack_volume = !json.contains("volume") && (scene.meshes || scene.reference);
    if (!scene.volume.file && !scene.volume.size && !may_lack_volume)
      throw InputError(R"(volume: it needs "file", "synthetic" or "size")");
    return;
  }
  if (!given("render", "mode")) scene.render.mode = Mode::xray;
  const Json& projections = json["reference"]["projections"];
  for (const auto& item : json["reference"].items()) {
    if (projections.contains(item.key())) {
      throw InputError("reference.{0} and reference.projections.{0} are the same key; keep one", item.key());
    }
  }
}

SceneFile scene_of(Json json, const fs::path& path, std::span<const std::string> overrides,
                   const PathVisitor& visit_path) {
  return within(path.string(), [&] {
    if (!json.is_object()) throw InputError("expected an object with a \"volume\", found {}", shown(json));
    if (json.contains("tfEditor")) json = convert_original(json);
    keys::Source source{.folder = path.parent_path(), .visit_path = visit_path};
    for (const std::string& assignment : overrides) {
      SceneFile scratch;
      keys::apply_override(keys::scene_keys(scratch), assignment, json, source);
    }
    add_scan_views(json, source);
    SceneFile scene{.path = path};
    keys::read(keys::scene_keys(scene), json, source);
    finish_scene(scene, json);
    return scene;
  });
}

}  // namespace

SceneFile read_scene(const fs::path& path, std::span<const std::string> overrides, const PathVisitor& visit_path) {
  return scene_of(read_scene_json(path), path, overrides, visit_path);
}

SceneFile parse_scene(std::string_view text, const fs::path& path, std::span<const std::string> overrides,
                      const PathVisitor& visit_path) {
  return scene_of(parse_json(text, path.string()), path, overrides, visit_path);
}

Json scene_to_json(const SceneFile& scene, const fs::path& folder) {
  SceneFile copy = scene;
  return keys::write(keys::scene_keys(copy), folder);
}

Json camera_to_json(const Camera& camera) {
  Camera copy = camera;
  return keys::write(keys::camera_keys(copy), {});
}

Json matrix_to_json(const Affine& map) {
  const auto [x, y, z] = map.axes;
  return {{x.x, y.x, z.x, map.origin.x}, {x.y, y.y, z.y, map.origin.y}, {x.z, y.z, z.z, map.origin.z}, {0, 0, 0, 1}};
}

Json scene_schema() {
  SceneFile scratch;
  Json json;
  json["$schema"] = "http://json-schema.org/draft-07/schema#";
  json["title"] = "diffdvr scene";
  json.update(keys::schema(keys::scene_keys(scratch)));
  return json;
}

std::string scene_reference() {
  SceneFile scratch;
  return std::string(introduction) + keys::manual(keys::scene_keys(scratch));
}

ImageViews read_views(const fs::path& path) {
  const Json json = parse_json(read_file(path), path.string());
  return within(path.string(), [&] {
    if (json.contains("frames")) return nerf_views(json, path.parent_path());
    ImageViews listed;
    keys::read(keys::views_file_keys(listed.views), json, {.folder = path.parent_path()});
    return listed;
  });
}

void write_views(const fs::path& path, std::span<const ImageView> views) {
  std::vector<ImageView> copy(views.begin(), views.end());
  write_file(path, keys::write(keys::views_file_keys(copy), path.parent_path()).dump(2) + "\n");
}

}  // namespace diffdvr
