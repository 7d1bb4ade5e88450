// Text as UTF-8. File names and arguments can be any bytes, so every function here takes any.
#pragma once

#include <optional>
#include <string_view>

namespace diffdvr {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_utf8(std::string_view text);

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  ///< none for a byte that is not UTF-8, which counts as a character of its own
};

/// Takes the first character off `text`, which must not be empty.
Character take_character(std::string_view& text);

std::size_t count_characters(std::string_view text);

/// The longest start of `text` that has at most `max_bytes` and ends between two characters.
std::string_view whole_characters(std::string_view text, std::size_t max_bytes);

}  // namespace diffdvr
