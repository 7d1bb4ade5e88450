#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "io/volume.hpp"

namespace diffdvr {

/// What a headerless file cannot say about itself.
struct RawLayout {
  Size3 size;
  ScalarType type = ScalarType::u8;
  std::endian endian = std::endian::little;
  std::uint64_t offset = 0;  ///< bytes before the first voxel
};

struct VolumeFile {
  std::filesystem::path path;
  std::optional<RawLayout> raw;       ///< set: the file is headerless, whatever its name
  std::string array;                  ///< which one, of a file that holds several
  std::optional<std::int64_t> frame;  ///< along its fourth axis, from 0
};

/// Throws unless `frame` picks one of a file's `count` time steps, or is unset for a file with one. Returns which.
std::int64_t chosen_frame(const VolumeFile& file, std::int64_t count);

/// Reads any known format. Every error names the file.
Volume read_volume(const VolumeFile& file);

/// Whether the name is that of a format which `read_volume` knows.
bool is_volume_name(const std::filesystem::path& path);

}  // namespace diffdvr
