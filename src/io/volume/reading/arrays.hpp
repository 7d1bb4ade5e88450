// Choosing among the arrays of a file.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Which of a file's arrays to read: the one that `file.array` names, else the only one, else the one that the file
/// itself prefers. Otherwise it throws, and lists them.
std::size_t chosen_array(const VolumeFile& file, std::span<const std::string> names,
                         std::optional<std::size_t> preferred = {});

}  // namespace diffdvr
