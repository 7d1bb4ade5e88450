#pragma once

#include <filesystem>
#include <vector>

namespace diffdvr {

/// `path`, and the files that its voxels really lie in: a header's data, or a folder's slices.
std::vector<std::filesystem::path> volume_sources(const std::filesystem::path& path);

}  // namespace diffdvr
