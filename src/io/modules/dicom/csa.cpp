#include "csa.hpp"

#include <algorithm>

#include "bytes.hpp"

namespace diffdvr {
namespace {

std::string up_to_null(std::string_view text) { return std::string(text.substr(0, text.find('\0'))); }

std::string read_item(ByteCursor& cursor) {
  cursor.take(4);
  const std::size_t length = cursor.little_u32();
  cursor.take(8);
  const std::string_view text = cursor.take(length);
  cursor.take(std::min(-length % 4, cursor.rest().size()));
  return up_to_null(text);
}

}  // namespace

std::map<std::string, std::string> read_csa(std::string_view bytes) {
  ByteCursor cursor(bytes, "Siemens CSA header");
  if (bytes.starts_with("SV10")) cursor.take(8);
  std::uint32_t count = cursor.little_u32();
  cursor.take(4);
  std::map<std::string, std::string> entries;
  for (; count > 0; --count) {
    std::string& values = entries[up_to_null(cursor.take(64))];
    cursor.take(12);  // the number of values, and their type in two spellings
    std::uint32_t items = cursor.little_u32();
    cursor.take(4);
    for (; items > 0; --items) {
      const std::string item = read_item(cursor);
      if (!item.empty()) values += (values.empty() ? "" : "\\") + item;
    }
  }
  return entries;
}

}  // namespace diffdvr
