// Writing and showing a volume that an optimizer has found.
#pragma once

#include <set>

#include "workflows/output/pages.hpp"

namespace diffdvr {

inline constexpr const char* volume_file_name = "volume.npy";
/// A volume of one slice has no box, so its scene shows this file, which has the slice twice.
inline constexpr const char* slab_file_name = "slab.npy";
/// A page shows a volume of fewer slices only from above.
inline constexpr int thinnest_shown = 8;

/// Whether the scan is a single sinogram, and the volume the least that holds it.
bool is_one_slice(const SceneFile& file);

/// Logs and shows the `axis_column` and the `rmse` of the metrics, if they have them.
void show_scan_figures(const Context& context, const Json& metrics, std::vector<Figure>& figures);

/// For other programs: physical values, over the scene's file if it has one, and otherwise where the views saw it.
Volume exported_volume(const PlacedVolume& found, const LoadedScene& given);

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
  void write_parts(const PlacedVolume& volume) const;

  Session& session_;
  std::set<std::string> exports_;
};

/// The middle slices of each, on the first one's scale.
void show_slices(Page& page, const std::vector<std::pair<std::string, const PlacedVolume*>>& volumes);

}  // namespace diffdvr
