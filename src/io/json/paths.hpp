// Paths as a JSON file holds them.
#pragma once

#include <filesystem>
#include <string>

namespace diffdvr {

/// A path as a file in `folder` gives it, with / or \, made ready to open from the working folder.
std::filesystem::path path_from_text(std::string text, const std::filesystem::path& folder);

/// The reverse. An absolute path stays so, unless it lies within `folder` and would move with it.
/// JSON holds only UTF-8, so any other name is escaped as in a URL: Latin-1's "Müller" becomes "M%FCller".
std::string path_to_text(const std::filesystem::path& path, const std::filesystem::path& folder);

/// The path as one argument of a command for a shell, in quotes if it needs them.
std::string shell_word(const std::filesystem::path& path);

}  // namespace diffdvr
