// What every reader takes its bytes from.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

#include "core/geometry.hpp"

namespace diffdvr {

template <class T>
T swap_bytes(T value) {
  auto bytes = std::bit_cast<std::array<std::byte, sizeof(T)>>(value);
  std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

/// Bytes in order, from a file or a decompressor. Its errors do not name the file.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Fills all of `bytes`, or throws an InputError that says "truncated" or "damaged".
  virtual void read(std::span<std::byte> bytes) = 0;
  /// Throws an InputError unless that many more bytes can be there. `what` they are for goes in the message.
  virtual void require(double bytes, std::string_view what) const = 0;
  virtual void skip(std::uint64_t bytes);

  std::string read_text(std::size_t length);

  template <class T>
  T read_number(std::endian endian = std::endian::little) {
    T value{};
    read(std::as_writable_bytes(std::span(&value, 1)));
    return endian == std::endian::native ? value : swap_bytes(value);
  }

  template <class T>
  Vec3<T> read_vec3() {
    return {read_number<T>(), read_number<T>(), read_number<T>()};
  }

 protected:
  static constexpr std::size_t buffer_bytes = 1 << 16;
  /// zlib, bzip2 and some systems' `read` count in 32 bits.
  static constexpr std::size_t longest_read = 1 << 30;
};

/// `ByteSource::require` for `stored` bytes, each of which gives at most `expansion`.
void require_expansion(double bytes, std::string_view what, std::uint64_t stored, double expansion);

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::filesystem::path& path);

  void read(std::span<std::byte> bytes) override;
  void require(double bytes, std::string_view what) const override;
  void skip(std::uint64_t bytes) override;
  std::uint64_t left() const { return size_ - position_; }

 private:
  void advance(std::uint64_t bytes);

  std::ifstream stream_;
  std::uint64_t size_ = 0, position_ = 0;
};

}  // namespace diffdvr
