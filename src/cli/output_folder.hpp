#pragma once

#include <functional>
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

/// "view_0007.png", or "frame_0003_view_0007.png".
std::string view_name(std::optional<int> frame, std::int64_t view, ImageFormat format);

/// Under --shard, "views.json" is "views.2-of-8.json".
std::string shard_name(const Options& options, const std::string& name);

/// The figures from which a later run knows this one's numbered images.
Json image_record(const Scene& scene, std::size_t views, const std::vector<ImageFormat>& formats);

/// "snapshot_0050.png"
std::string snapshot_name(std::int64_t updates);

/// Where a command writes. It never replaces or removes one of the command's inputs.
class OutputFolder {
 public:
  /// Throws if a file is in the folder's way. The folder is made by the first `write`.
  OutputFolder(std::filesystem::path folder, const std::vector<std::filesystem::path>& inputs, bool writes = true);

  const std::filesystem::path& path() const { return folder_; }

  /// Throws if `name` is an input. Call it for each output before the work starts.
  void claim(const std::string& name) const;
  void write(const std::string& name, std::string_view bytes) const;

  /// For a writer that takes the path.
  void write_with(const std::string& name, const std::function<void(const std::filesystem::path&)>& writer) const;

  /// Ends a run: writes metrics.json and, if the run was whole, removes the numbered images that the last run of the
  /// same command recorded there, and that this one did not write.
  void finish(const Options& options, const Json& metrics) const;

 private:
  void remove_stale_images(const Json& metrics) const;

  std::filesystem::path folder_;
  bool writes_;
  std::set<std::string> inputs_;  ///< the names of those that lie in the folder
};

}  // namespace diffdvr
