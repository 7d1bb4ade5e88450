// A set of existing files that knows each by every spelling of its path: through links, hard links, "..", another
// letter case or another mount.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace diffdvr {

class FileSet {
 public:
  /// It passes over one that does not exist.
  void insert(const std::filesystem::path& path);

  /// The folders on the way must exist; `real_path` gives such a spelling.
  bool contains(const std::filesystem::path& path) const;

 private:
  std::set<std::string> identities_;
};

}  // namespace diffdvr
