// Whether the names of some files, in natural order, are those of one series of slices without a gap.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace diffdvr {

/// Throws if a numbered series shares its folder with other images, such as a preview or a second channel.
void require_one_series(const std::vector<std::filesystem::path>& files);

/// A warning, unless one number in the names goes up in even steps.
std::optional<std::string> numbering_fault(const std::vector<std::filesystem::path>& files);

}  // namespace diffdvr
