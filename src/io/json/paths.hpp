// Paths as a JSON file holds them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace diffdvr {

/// Sees each path that a file names, before anything opens it, and may refuse it by throwing. It may be empty.
using PathVisitor = std::function<void(const std::filesystem::path&)>;

/// A path as a file in `folder` gives it, with / or \, made ready to open from the working folder.
std::filesystem::path path_from_text(std::string text, const std::filesystem::path& folder);

/// The reverse. An absolute path stays so, unless it lies within `folder` and would move with it.
/// JSON holds only UTF-8, so any other name is escaped as in a URL: Latin-1's "Müller" becomes "M%FCller".
std::string path_to_text(const std::filesystem::path& path, const std::filesystem::path& folder);

/// The path as one argument of a command for a shell, in quotes if it needs them.
std::string shell_word(const std::filesystem::path& path);

}  // namespace diffdvr
