#include "io/stream/text_file.hpp"

#include <utf8.h>

#include "core/error.hpp"
#include "core/utf8.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes.starts_with('\xfe') ? 0 : 1;
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
    units += static_cast<char16_t>(std::uint8_t(bytes[at + high]) << 8U | std::uint8_t(bytes[at + 1 - high]));
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    throw InputError("damaged: it starts as UTF-16, but is not; save it as UTF-8");
  }
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path) {
  std::string text = read_file(path);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    text = within(path.string(), [&] { return from_utf16(text); });
  if (text.find('\0') != std::string::npos)
    throw InputError("{}: it holds binary data, not text; save it as UTF-8", path.string());
  return text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

}  // namespace diffdvr
