// Reading files with clear errors, and writing them whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace diffdvr {

/// The last extension in lower case, such as ".nii" or ".gz"; empty if there is none.
std::string ending_of(const std::filesystem::path& path);

/// Throws an InputError unless `path` is a readable file with content. It says "not found: PATH" (with a likely
/// neighbour, if there is one), or names a folder, an empty file or a Git LFS pointer as what it is.
void require_file(const std::filesystem::path& path);

/// The whole file, after `require_file`.
std::string read_file(const std::filesystem::path& path);

/// Where the path leads, or will once its folders are made: absolute, with every link followed, and without "." or
/// "..".
std::filesystem::path real_path(const std::filesystem::path& path);

/// Whether two spellings reach one file or folder, which need not exist yet: through links, hard links or "..".
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws unless files can be made in `folder`, or the folder can be made. Empty is the working folder. It leaves
/// nothing behind.
void require_writable(const std::filesystem::path& folder);

/// `on_disk` waits for the disk before the rename, so that the file outlives a crash of the machine too.
enum class Durability : std::uint8_t { cached, on_disk };

/// Makes the folders above `path`, writes beside it, then renames: the file appears whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// The same for bytes that lie in several places, which saves joining large ones.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts,
                Durability durability = Durability::cached);

using ByteSink = std::function<void(std::string_view)>;
using ByteProducer = std::function<void(const ByteSink&)>;

/// The same for bytes that are made as they are written. If `produce` throws, no file is left.
void write_streamed(const std::filesystem::path& path, const ByteProducer& produce,
                    Durability durability = Durability::cached);

}  // namespace diffdvr
