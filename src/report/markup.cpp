#include "report/markup.hpp"

#include <fmt/format.h>

#include "core/utf8.hpp"
#include "io/image/image_file.hpp"
#include "io/stream/base64.hpp"

namespace diffdvr {
namespace {

/// Neither a control character, other than a tab or a line feed, nor one of the two that XML bars.
bool is_plain(char32_t code) {
  const bool is_control = (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0);
  return !is_control && code != 0xfffe && code != 0xffff;
}

std::string_view as_markup(std::string_view character) {
  switch (character.front()) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case '\'': return "&#39;";
    // An XML parser would turn these two into spaces in an attribute.
    case '\t': return "&#9;";
    case '\n': return "&#10;";
    default: return character;
  }
}

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    if (code && is_plain(*code)) {
      escaped += as_markup(bytes);
    } else {
      for (const char byte : bytes) escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return escaped;
}

std::string data_uri(const Image& image) {
  return "data:image/png;base64," + to_base64(encode_image(image, ImageFormat::png));
}

}  // namespace diffdvr
