#include "io/stream/base64.hpp"

#include <nettle/base64.h>

#include <optional>

#include "core/error.hpp"
#include "io/stream/block_source.hpp"

namespace diffdvr {
namespace {

class Base64Decoder {
 public:
  Base64Decoder() { base64_decode_init(&state_); }

  Array<std::byte> decode(std::string_view text) {
    if (stop_ == '<' || (text.empty() && !stop_)) throw InputError("truncated: its base64 data ends early");
    if (stop_) throw InputError("damaged: its base64 data holds the character {:?}", std::string(1, *stop_));
    Array<std::byte> bytes(text.size());
    std::size_t count = 0;
    for (const char letter : text) {
      if (letter == '=') {  // another encoded text may follow
        base64_decode_init(&state_);
        continue;
      }
      const int made = base64_decode_single(&state_, reinterpret_cast<std::uint8_t*>(&bytes[count]), letter);
      if (made < 0) {
        stop_ = letter;
        break;
      }
      count += made;
    }
    bytes.resize(count);
    return bytes;
  }

 private:
  base64_decode_ctx state_{};
  std::optional<char> stop_;
};

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  return text;
}

std::unique_ptr<ByteSource> from_base64(std::uint64_t length, std::function<std::string()> next_text) {
  return std::make_unique<BlockSource>(
      0.75 * static_cast<double>(length),
      [decoder = Base64Decoder(), next = std::move(next_text)]() mutable { return decoder.decode(next()); });
}

}  // namespace diffdvr
