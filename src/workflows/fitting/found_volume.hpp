// Writing and showing a volume that an optimizer has found.
#pragma once

#include <set>

#include "workflows/output/pages.hpp"

namespace diffdvr {

/// The files that --volume-format asks for, beside volume.npy. Throws on an unknown format.
std::set<std::string> exported_names(const Options& options);

/// The scene that shows `file`, which holds the found densities or colours, where the volume was.
SceneFile scene_of_file(const SceneFile& given, const Scene& found, const std::filesystem::path& file);

/// The scene that shows `file`, which holds the found network, where the scene's own was.
SceneFile scene_of_network(const SceneFile& given, const Scene& found, const std::filesystem::path& file);

/// Returns the file's path.
std::filesystem::path write_network(Session& session, const PlacedVolume& found);

class FoundVolume {
 public:
  /// Checks that its files are free.
  FoundVolume(Session& session, std::set<std::string> exports);

  /// Writes them, and returns the scene file that shows volume.npy where the volume was.
  SceneFile write(const Scene& found) const;

 private:
  Session& session_;
  std::set<std::string> exports_;
};

/// The middle slices of each, on the first one's scale.
void show_slices(Page& page, const std::vector<std::pair<std::string, const PlacedVolume*>>& volumes);

}  // namespace diffdvr
