// The hidden files that `write_file` fills before it renames them, and that a process which ends early leaves behind.
#pragma once

#include <filesystem>

namespace diffdvr {

/// A new name for one, in the folder of `path`.
std::filesystem::path temporary_beside(const std::filesystem::path& path);

/// Removes those in a folder. No other process may be writing there.
void remove_unfinished_files(const std::filesystem::path& folder);

/// Removes those that this process is writing, just before it ends without waiting for them. Only Linux lists them.
void remove_own_unfinished_files();

}  // namespace diffdvr
