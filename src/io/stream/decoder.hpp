// Compressed and text encodings as byte sources.
#pragma once

#include <filesystem>
#include <memory>

#include "io/stream/byte_source.hpp"
#include "io/stream/scalar_type.hpp"

namespace diffdvr {

/// `text` is numbers in decimal, `hex` two digits a byte, and `deflate` either gzip or zlib.
enum class Coding : std::uint8_t { raw, text, hex, deflate, bzip2 };

bool starts_as_gzip(const std::filesystem::path& path);

/// The bytes that the rest of a file stands for.
class Decoder : public ByteSource {
 public:
  /// Text becomes little-endian numbers of `type`.
  static std::unique_ptr<Decoder> open(const std::filesystem::path& path, std::uint64_t offset, Coding encoding,
                                       ScalarType type = ScalarType::u8);
  /// A whole gzip file. One that is not compressed after all, as browsers often save them, is read as it is.
  static std::unique_ptr<Decoder> open_gzip(const std::filesystem::path& path);

  void read(std::span<std::byte> bytes) final;
  /// Reads to the end, where a checksum may be, and returns how many bytes were left.
  virtual std::uint64_t finish();

 private:
  /// Gives 0 only at the end.
  virtual std::size_t read_some(std::span<std::byte> bytes) = 0;
};

}  // namespace diffdvr
