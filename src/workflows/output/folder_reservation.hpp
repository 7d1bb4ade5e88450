// What a run makes sure of before it reads a volume: that its results will have a place, and no other run shares it.
#pragma once

#include "io/stream/folder_lock.hpp"
#include "workflows/context.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

/// Throws if -o names a file, as "figure.tif" does, where the command needs a folder.
void require_folder_name(const Options& options);

/// Holds a folder for one run, or for one shard beside the others. Every rank must make one; the first holds it for
/// all.
class FolderReservation {
 public:
  /// Throws if the folder cannot be written, or is in use.
  FolderReservation(const Options& options, const Context& context, const std::filesystem::path& folder);

 private:
  std::optional<FolderLock> lock_;
};

}  // namespace diffdvr
