#pragma once

#include <fstream>
#include <map>
#include <mutex>

#include "cli/output_folder.hpp"
#include "render/loaded_scene.hpp"

namespace diffdvr {

/// Changes with anything in the scene, its voxels or this program that could change an image.
std::string fingerprint(const LoadedScene& loaded, const OutputFolder& folder);

/// What has been finished in a folder, and from which scene, so that --resume trusts nothing else. Each process appends
/// to a hidden file of its own.
class Journal {
 public:
  /// It reads the others' entries only under --resume.
  Journal(const OutputFolder& folder, const Options& options);

  /// What was recorded for `name`, under this fingerprint.
  const std::string* find(const std::string& scene, const std::string& name) const;
  /// Any thread may call this.
  void record(const std::string& scene, const std::string& name, const std::string& value);

  /// Whether the file is there, with the bytes that this scene gave it.
  bool holds_file(const std::string& scene, const std::string& name) const;
  void record_file(const std::string& scene, const std::string& name, std::string_view bytes);

 private:
  std::filesystem::path folder_, own_path_;
  bool resumes_;
  std::map<std::pair<std::string, std::string>, std::string> entries_;
  std::mutex mutex_;
  std::ofstream own_;
};

}  // namespace diffdvr
