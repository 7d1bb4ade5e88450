#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib names it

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

/// A gzip file. One that is not compressed after all, as browsers often save them, is read as it is.
class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(const std::filesystem::path& path);

  void read(std::span<std::byte> bytes) override;
  void require(double bytes, std::string_view what) const override;
  /// Reads to the end, where the checksum is.
  void finish();

 private:
  std::size_t read_some(std::span<std::byte> bytes);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::uint64_t size_ = 0;
};

}  // namespace diffdvr
