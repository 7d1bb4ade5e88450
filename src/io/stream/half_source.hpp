// Half floats as a byte source of floats.
#pragma once

#include <Imath/half.h>

#include <cstring>

#include "core/array.hpp"
#include "io/stream/byte_source.hpp"

namespace diffdvr {

/// float16 values, read as this machine's floats.
class HalfSource final : public ByteSource {
 public:
  HalfSource(ByteSource& halves, std::endian endian) : halves_(halves), swap_(endian != std::endian::native) {}

  void read(std::span<std::byte> bytes) override {
    constexpr std::size_t batch = 1 << 16;
    Array<std::uint16_t> bits;
    while (!bytes.empty()) {
      bits.resize(std::min(batch, bytes.size() / sizeof(float)));
      halves_.read(std::as_writable_bytes(std::span(bits)));
      for (const std::uint16_t half : bits) {
        const float value = imath_half_to_float(swap_ ? swap_bytes(half) : half);
        std::memcpy(bytes.data(), &value, sizeof value);
        bytes = bytes.subspan(sizeof value);
      }
    }
  }

  void require(double bytes, std::string_view /*what*/) const override {
    halves_.require(bytes / 2, "its float16 values");
  }

 private:
  ByteSource& halves_;
  bool swap_;
};

}  // namespace diffdvr
