// Where a command writes, and what its files are called.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "config/scene_json.hpp"
#include "io/stream/file_set.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

/// The scene's path less ".json", or its name alone if it lies outside the working folder.
std::filesystem::path mirrored_path(const std::filesystem::path& scene);

/// What -o names, or out/<the mirrored path>/<command>.
std::filesystem::path output_path(const Options& options, const std::filesystem::path& scene);

/// "view_0007.png", or "frame_0003_view_0007.png".
std::string view_name(std::optional<int> frame, std::int64_t view, ImageFormat format);

/// Under --shard, "views.json" is "views.2-of-8.json".
std::string shard_name(const Options& options, const std::string& name);

/// "snapshot_0050.png"
std::string snapshot_name(std::int64_t updates);

inline constexpr const char* network_file_name = "volume.safetensors";

/// It never replaces or removes one of the command's inputs.
class OutputFolder {
 public:
  /// Throws if the folder cannot be written. It is made by the first `write`.
  OutputFolder(std::filesystem::path folder, const std::vector<std::filesystem::path>& inputs, bool writes = true);

  const std::filesystem::path& path() const { return folder_; }

  /// Throws if `name` is an input, or a folder. Call it for each output before the work starts.
  void claim(const std::string& name) const;
  void write(const std::string& name, std::string_view bytes) const;

  /// For a writer that takes the path.
  void write_with(const std::string& name, const std::function<void(const std::filesystem::path&)>& writer) const;

  /// Unless it is an input.
  void remove(const std::string& name) const;

  /// Ends a run: writes metrics.json and, if the run was whole and succeeded, removes what it has made stale.
  void finish(const Options& options, const Json& metrics) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path real_folder_;  ///< which reaches the same files, also before the folders on the way are made
  bool writes_;
  FileSet inputs_;
};

}  // namespace diffdvr
