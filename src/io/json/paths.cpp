#include "io/json/paths.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/error.hpp"
#include "core/utf8.hpp"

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

std::string escaped(const std::string& name) {
  if (is_utf8(name)) return name;
  std::string text;
  for (const unsigned char byte : name)
    text += byte >= 0x80 || byte == '%' ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  return text;
}

/// The name that `escaped` turns into `text`.
std::string unescaped(const std::string& text) {
  std::string name;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 3], byte, 16);
      at += 2;
    }
    name += static_cast<char>(byte);
  }
  return escaped(name) == text ? name : text;
}

std::string escaped_path(const fs::path& path) {
  if (is_utf8(path.string())) return path.generic_string();
  fs::path text;
  for (const fs::path& part : path) text /= escaped(part.string());
  return text.generic_string();
}

/// A name that exists as it is written is no escape.
fs::path unescaped_path(const fs::path& text, fs::path folder) {
  for (const fs::path& part : text) {
    std::error_code ignored;
    const std::string name = part.string();
    folder /= name.find('%') == std::string::npos || fs::exists(folder / part, ignored) ? name : unescaped(name);
  }
  return folder;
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
  const fs::path path = unescaped_path(text, has_drive ? fs::path() : folder);
  const fs::path tidy = path.lexically_normal();
  // ".." after a link leads out of the link's target, so it cannot always be cancelled.
  return tidy == path || real_folder(tidy.parent_path()) == real_folder(path.parent_path()) ? tidy : path;
}

std::string path_to_text(const fs::path& path, const fs::path& folder) {
  // Below the folder, a link is kept as the user named it.
  const fs::path below = path.lexically_relative(folder);
  if (!below.empty() && std::find(below.begin(), below.end(), "..") == below.end()) return escaped_path(below);
  // The file keeps its own name: a link's target may lack the ending that tells the format.
  const fs::path relative =
      (real_folder(path.parent_path()) / path.filename()).lexically_proximate(real_folder(folder));
  return escaped_path(path.is_absolute() && *relative.begin() == ".." ? path : relative);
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
