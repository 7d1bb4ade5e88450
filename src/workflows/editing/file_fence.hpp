// Which files a scene from the editor's page may read: those that the scene named at the start, with all that they
// lead to, and those below the root or the output folder. Links count as what they point to.
#pragma once

#include <set>

#include "config/loaded_scene.hpp"
#include "io/json/json_text.hpp"

namespace diffdvr {

class FileFence {
 public:
  /// `named` are the paths in the scene that the editor starts with, which lies at `scene_path`.
  FileFence(std::filesystem::path scene_path, const std::vector<std::filesystem::path>& named,
            const std::filesystem::path& root, const std::filesystem::path& output);

  /// Throws before it opens a file that the scene may not read.
  SceneFile parse(const Json& scene) const;
  /// The same for its meshes' materials and textures, which only reading the meshes tells.
  void check(const LoadedScene& loaded) const;

 private:
  bool was_named(const std::filesystem::path& path) const;
  void require_inside(const std::filesystem::path& path) const;
  void admit(const std::filesystem::path& path) const;
  void admit_indirect_files(const SceneFile& scene) const;
  void admit_frames(const SceneFile& scene) const;
  void admit_reference(const Reference& reference) const;

  std::filesystem::path scene_path_, root_, output_;
  std::set<std::filesystem::path> named_;
};

}  // namespace diffdvr
