#include "scene/paths.hpp"

#include <algorithm>
#include <cctype>

#include "core/error.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// Absolute, with links followed as far as the folder exists.
fs::path real_folder(const fs::path& folder) {
  const fs::path absolute = fs::absolute(folder / ".");
  std::error_code error;
  const fs::path real = fs::weakly_canonical(absolute, error);
  return ((error ? absolute : real) / "").lexically_normal().parent_path();
}

}  // namespace

fs::path path_from_text(std::string text, const fs::path& folder) {
  if (text.empty()) throw InputError("the path is empty");
  const bool has_control = std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; });
  std::error_code ignored;
  const bool is_odd = (has_control || text.find('\\') != std::string::npos) && text.find('\0') == std::string::npos;
  if (is_odd && fs::exists(folder / text, ignored)) return folder / text;  // a file really has this name
  if (has_control) {
    throw InputError(R"(the path holds a control character, as \t or \n give in JSON; write / or \\ between folders)");
  }
  std::ranges::replace(text, '\\', '/');
  const bool has_drive = text.find(":/") == 1;
  const fs::path path = has_drive ? fs::path(text) : folder / text;
  const fs::path tidy = path.lexically_normal();
  // ".." after a link leads out of the link's target, so it cannot always be cancelled.
  return tidy == path || real_folder(tidy.parent_path()) == real_folder(path.parent_path()) ? tidy : path;
}

std::string path_to_text(const fs::path& path, const fs::path& folder) {
  // Below the folder, a link is kept as the user named it.
  const fs::path below = path.lexically_relative(folder);
  if (!below.empty() && std::find(below.begin(), below.end(), "..") == below.end()) return below.generic_string();
  // The file keeps its own name: a link's target may lack the ending that tells the format.
  const fs::path relative =
      (real_folder(path.parent_path()) / path.filename()).lexically_proximate(real_folder(folder));
  return (path.is_absolute() && *relative.begin() == ".." ? path : relative).generic_string();
}

std::string shell_word(const fs::path& path) {
  std::string text = (path.string().starts_with('-') ? "./" : "") + path.string();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+./").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace diffdvr
