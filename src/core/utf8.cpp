#include "core/utf8.hpp"

#include <utf8.h>

namespace diffdvr {

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

Character take_character(std::string_view& text) {
  constexpr std::size_t longest = 4;
  const std::string_view start = text.substr(0, longest);
  Character character{start.substr(0, 1), std::nullopt};
  if (utf8::find_invalid(start.begin(), start.end()) != start.begin()) {
    std::string_view::iterator end = start.begin();
    character.code = utf8::unchecked::next(end);
    character.bytes = {start.begin(), end};
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_character(text);
  return count;
}

std::string_view whole_characters(std::string_view text, std::size_t max_bytes) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t next = size + take_character(rest).bytes.size();
    if (next > max_bytes) break;
    size = next;
  }
  return text.substr(0, size);
}

}  // namespace diffdvr
