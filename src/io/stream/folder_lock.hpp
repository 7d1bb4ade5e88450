// Keeps two runs from writing the same results to one folder. The system holds the lock on a hidden file, so it ends
// with its process, however that ends.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace diffdvr {

class FolderLock {
 public:
  /// Makes the folder, and locks one of its slots, or all of them. Throws if another run holds one of those. Where the
  /// file system has no locks, it holds nothing.
  explicit FolderLock(const std::filesystem::path& folder, std::optional<std::int64_t> slot = std::nullopt);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// The last one to leave removes the hidden file. Folders that it made go too, if they are empty.
  ~FolderLock();

  bool is_held() const { return is_held_; }

 private:
  /// Whether the matter is settled; false if it is worth another try.
  bool try_locking(std::optional<std::int64_t> slot);
  void make_folders();

  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_folders_;
  int descriptor_ = -1;
  bool is_held_ = false;
};

}  // namespace diffdvr
