// Reading numbers from bytes that may end early.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../answer.hpp"

namespace diffdvr {

class ByteCursor {
 public:
  /// `what` names the bytes in a refusal.
  ByteCursor(std::string_view bytes, const char* what) : rest_(bytes), what_(what) {}

  std::string_view rest() const { return rest_; }
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw Refusal{std::string("truncated or damaged: its ") + what_ + " ends early"};
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  int byte() { return static_cast<std::uint8_t>(take(1)[0]); }
  int big_u16() {
    const int high = byte();
    return high << 8 | byte();
  }
  std::uint32_t little_u32() {
    std::uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 8) value |= static_cast<std::uint32_t>(byte()) << shift;
    return value;
  }

 private:
  std::string_view rest_;
  const char* what_;
};

}  // namespace diffdvr
