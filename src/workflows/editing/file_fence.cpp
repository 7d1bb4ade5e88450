#include "workflows/editing/file_fence.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/frames.hpp"
#include "config/scene_json.hpp"
#include "core/error.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/stream/file.hpp"
#include "workflows/editing/linked_files.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool is_below(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Those that may have a frame's number in them, in an order that no frame changes.
std::vector<fs::path> volume_paths(const SceneFile& scene) {
  std::vector<fs::path> paths;
  const auto add = [&](const VolumeSettings& volume) {
    if (volume.file) paths.push_back(volume.file->path);
    if (volume.mask) paths.push_back(volume.mask->file);
  };
  add(scene.volume);
  for (const LayerSettings& layer : scene.layers) add(layer.volume);
  return paths;
}

}  // namespace

FileFence::FileFence(fs::path scene_path, const std::vector<fs::path>& named, const fs::path& root,
                     const fs::path& output)
    : scene_path_(std::move(scene_path)), root_(real_path(root)), output_(real_path(output)) {
  for (const fs::path& path : named) named_.insert(real_path(path));
}

bool FileFence::was_named(const fs::path& path) const { return named_.contains(real_path(path)); }

void FileFence::require_inside(const fs::path& path) const {
  const fs::path real = real_path(path);
  if (named_.contains(real) || is_below(real, root_) || is_below(real, output_)) return;
  throw InputError("{} lies outside {}, or links to a place that does; to read it, start serve with a wider --root",
                   path.string(), root_.string());
}

void FileFence::admit(const fs::path& path) const {
  if (was_named(path)) return;
  require_inside(path);
  visit_linked_files(path, [&](const fs::path& each) { require_inside(each); });
}

void FileFence::admit_frames(const SceneFile& scene) const {
  const std::vector<fs::path> patterns = volume_paths(scene);
  if (!scene.frames || !scene.volume.file || std::ranges::all_of(patterns, [&](auto& each) { return was_named(each); }))
    return;
  for (const int number : frame_numbers(*scene.frames)) {
    const std::vector<fs::path> paths = volume_paths(at_frame(scene, number));
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (paths[i] != patterns[i] && !was_named(patterns[i])) admit(paths[i]);
    }
  }
}

void FileFence::admit_indirect_files(const SceneFile& scene) const {
  const auto admit_preset = [&](const std::optional<PresetChoice>& preset) {
    if (!preset || !preset->file || was_named(*preset->file)) return;
    visit_named_functions(*preset->file, [&](const fs::path& each) { require_inside(each); });
  };
  admit_preset(scene.preset);
  for (const LayerSettings& layer : scene.layers) admit_preset(layer.preset);
  admit_frames(scene);
}

void FileFence::admit_reference(const Reference& reference) const {
  if (reference.views && !was_named(*reference.views))
    visit_named_images(*reference.views, [&](const fs::path& each) { require_inside(each); });
  if (!reference.scene || was_named(*reference.scene)) return;
  const SceneFile other = read_scene(*reference.scene, {}, [&](const fs::path& each) { admit(each); });
  admit_indirect_files(other);
  for (const MeshSettings& mesh : other.meshes.value_or(std::vector<MeshSettings>())) {
    if (was_named(mesh.file)) continue;
    for (const fs::path& each : read_mesh(mesh.file).files) require_inside(each);
  }
}

SceneFile FileFence::parse(const Json& scene) const {
  SceneFile file = parse_scene(scene.dump(), scene_path_, {}, [&](const fs::path& each) { admit(each); });
  within(scene_path_.string(), [&] {
    admit_indirect_files(file);
    if (file.reference) within("reference", [&] { admit_reference(*file.reference); });
  });
  return file;
}

void FileFence::check(const LoadedScene& loaded) const {
  for (std::size_t i = 0; i < loaded.scene.meshes.size(); ++i) {
    if (was_named(loaded.file.meshes.value()[i].file)) continue;
    for (const fs::path& each : loaded.scene.meshes[i].mesh->files)
      within(fmt::format("{}: meshes[{}].file", scene_path_.string(), i), [&] { require_inside(each); });
  }
}

}  // namespace diffdvr
