#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace diffdvr {

/// Throws an InputError unless `path` is a readable file with content. It says "not found: PATH" (with a likely
/// neighbour, if there is one), or names a folder, an empty file or a Git LFS pointer as what it is.
void require_file(const std::filesystem::path& path);

/// The whole file, after `require_file`.
std::string read_file(const std::filesystem::path& path);

/// Makes the folders above `path`, writes beside it, then renames: the file appears whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// The same for bytes that lie in several places, which saves joining large ones.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts);

}  // namespace diffdvr
