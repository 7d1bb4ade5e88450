// Taking lines and words off the text of a mesh.
#pragma once

#include <algorithm>
#include <string_view>

namespace diffdvr {

inline std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Without its end, which is LF, CR or both.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

/// Empty if none is left.
inline std::string_view take_word(std::string_view& text) {
  const auto is_space = [](unsigned char c) { return c <= ' '; };
  const std::string_view rest(std::ranges::find_if_not(text, is_space), text.end());
  const std::string_view word(rest.begin(), std::ranges::find_if(rest, is_space));
  text = rest.substr(word.size());
  return word;
}

}  // namespace diffdvr
