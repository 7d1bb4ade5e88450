#pragma once

#include <set>
#include <string>
#include <string_view>

#include "cli/options.hpp"
#include "scene/scene_file.hpp"

namespace diffdvr {

/// The scene's path less ".json", or its name alone if it lies outside the working folder.
std::filesystem::path mirrored_path(const std::filesystem::path& scene);

/// What -o names, or out/<the mirrored path>/<command>.
std::filesystem::path output_path(const Options& options, const std::filesystem::path& scene);

/// "view_0007.png"
std::string view_name(std::int64_t view, ImageFormat format);

/// "snapshot_0050.png"
std::string snapshot_name(std::int64_t updates);

/// Where a command writes. It never replaces or removes one of the command's inputs.
class OutputFolder {
 public:
  /// Throws if a file is in the folder's way. The folder is made by the first `write`.
  OutputFolder(std::filesystem::path folder, const std::vector<std::filesystem::path>& inputs);

  const std::filesystem::path& path() const { return folder_; }

  /// Throws if `name` is an input. Call it for each output before the work starts.
  void claim(const std::string& name) const;
  void write(const std::string& name, std::string_view bytes) const;

  /// Ends a run that has succeeded: writes metrics.json, and removes the numbered images that the last run of the same
  /// command recorded there, and that this one did not write.
  void finish(const Json& metrics) const;

 private:
  void remove_stale_images(const Json& metrics) const;

  std::filesystem::path folder_;
  std::set<std::string> inputs_;  ///< the names of those that lie in the folder
};

}  // namespace diffdvr
