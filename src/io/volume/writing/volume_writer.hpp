// Writing a volume in any known format.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/volume/volume.hpp"

namespace diffdvr {

/// Throws an InputError unless `write_volume` knows the name's ending and, if asked, can compress that format.
void require_volume_format(const std::filesystem::path& path, bool compress = false);

/// In the format that the name ends in, whole or not at all. The voxels keep their order. Returns warnings about what
/// the format cannot hold.
std::vector<std::string> write_volume(const std::filesystem::path& path, const Volume& volume, bool compress = false);

}  // namespace diffdvr
