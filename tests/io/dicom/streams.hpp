// Plain encoders of the streams that the DICOM module parses itself.
#pragma once

#include <map>
#include <utility>

#include "io/files.hpp"

namespace diffdvr::test {

/// Of 16 bits, with a run wherever a byte repeats.
inline std::string rle(const std::vector<int>& samples) {
  std::array<std::string, 2> segments;
  for (const int k : {0, 1}) {
    const auto byte = [&](std::size_t i) { return static_cast<char>(samples[i] >> (8 - 8 * k)); };
    for (std::size_t i = 0, count = 1; i < samples.size(); i += count) {
      for (count = 1; count < 128 && i + count < samples.size() && byte(i + count) == byte(i);) ++count;
      segments[k] += {static_cast<char>(1 - count), byte(i)};
    }
  }
  return pack<int>({2, 64, 64 + static_cast<int>(segments[0].size())}) + std::string(52, '\0') + segments[0] +
         segments[1];
}

/// A grey JPEG whose one code for a difference of n bits is n, in 5 bits.
class JpegWriter {
 public:
  JpegWriter(int process, int precision, int width, int height) {
    segment(process,
            std::string{static_cast<char>(precision)} + big(height) + big(width) + std::string("\1\1\x11\0", 4));
    std::string table(17, '\0');
    table[5] = 17;
    for (char bits = 0; bits <= 16; ++bits) table += bits;
    segment(0xc4, table);
  }

  static std::string big(std::size_t value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }

  void segment(int marker, const std::string& content) {
    bytes_ += big(0xff00 | marker) + big(content.size() + 2) + content;
  }
  void scan(char first, char last) { segment(0xda, {1, 1, 0, first, last, 0}); }

  void put(int value, int count) {
    while (count-- > 0) {
      byte_ = byte_ << 1 | (value >> count & 1);
      if (byte_ < 0x100) continue;
      bytes_ += byte_ == 0x1ff ? big(0xff00) : std::string{static_cast<char>(byte_)};
      byte_ = 1;
    }
  }
  void difference(int value) {
    const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(value))));
    put(bits, 5);
    put(value < 0 ? value - 1 : value, bits % 16);
  }
  const std::string& mark(int marker) {
    while (byte_ != 1) put(1, 1);
    return bytes_ += big(0xff00 | marker);
  }

 private:
  std::string bytes_ = "\xff\xd8";
  int byte_ = 1;  ///< the bits so far, behind a 1
};

/// It restarts every `strip` rows.
inline std::string lossless_jpeg(const std::vector<int>& samples, int width, int precision, int predictor = 1,
                                 int strip = 100) {
  const int height = static_cast<int>(samples.size()) / width;
  JpegWriter jpeg(0xc3, precision, width, height);
  if (strip < height) jpeg.segment(0xdd, JpegWriter::big(strip * width));
  jpeg.scan(static_cast<char>(predictor), 0);
  const auto at = [&](int x, int y) { return x < 0 || y < 0 ? 0 : samples[y * width + x] & ((1 << precision) - 1); };
  for (int y = 0; y < height; ++y) {
    if (y > 0 && y % strip == 0) jpeg.mark(0xd0 + (y / strip - 1) % 8);
    for (int x = 0; x < width; ++x) {
      const int a = at(x - 1, y), b = at(x, y - 1), c = at(x - 1, y - 1);
      const std::array guesses{1 << (precision - 1), a,          b, c, a + b - c, a + ((b - c) >> 1),
                               b + ((a - c) >> 1),   (a + b) / 2};
      const int choice = y % strip == 0 ? std::min(x, 1) : (x == 0 ? 2 : predictor);
      jpeg.difference(static_cast<std::int16_t>(at(x, y) - guesses[choice]));
    }
  }
  return jpeg.mark(0xd9);
}

/// A row of blocks of 8 x 8, each of one value.
inline std::string lossy_jpeg(const std::vector<int>& blocks, int precision) {
  JpegWriter jpeg(precision == 8 ? 0xc0 : 0xc1, precision, 8 * static_cast<int>(blocks.size()), 8);
  jpeg.segment(0xdb, '\0' + std::string(64, '\x08'));
  jpeg.segment(0xc4, "\x10\x01" + std::string(16, '\0'));  // 0 ends a block
  jpeg.scan(0, 63);
  int last = 1 << (precision - 1);
  for (const int value : blocks) {
    jpeg.difference(value - std::exchange(last, value));
    jpeg.put(0, 1);
  }
  return jpeg.mark(0xd9);
}

/// Siemens' private header.
inline std::string csa(const std::map<std::string, std::vector<std::string>>& entries) {
  std::string bytes = "SV10\4\3\2\1" + pack<int>({static_cast<int>(entries.size()), 77});
  for (const auto& [name, values] : entries) {
    const int count = static_cast<int>(values.size());
    bytes += name + std::string(64 - name.size(), '\0') + pack<int>({count, 0, 3, count, 77});
    for (const std::string& value : values) {
      const int length = value.empty() ? 0 : static_cast<int>(value.size()) + 1;
      bytes += pack<int>({length, length, 77, length}) + value + std::string((length + 3) / 4 * 4 - value.size(), '\0');
    }
  }
  return bytes;
}

}  // namespace diffdvr::test
