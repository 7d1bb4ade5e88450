// The decoders of one compressed grey frame. Each throws a Refusal if the stream is damaged, or is not of that size.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "../answer.hpp"

namespace diffdvr {

struct FrameSize {
  std::size_t columns = 0, rows = 0;

  std::size_t area() const { return columns * rows; }
  bool operator==(const FrameSize&) const = default;
};

/// As the stream has them; what the DICOM header says of their bits is not yet applied.
struct DecodedFrame {
  std::vector<std::uint32_t> samples;  ///< negative ones in two's complement
  int precision = 0;                   ///< bits
  bool is_signed = false;              ///< only JPEG 2000 can say so
};

DecodedFrame decode_rle(std::string_view stream, const FrameSize& size, int bytes_per_sample);
DecodedFrame decode_jpeg_2000(std::string_view stream, const FrameSize& size);
DecodedFrame decode_jpeg_ls(std::string_view stream, const FrameSize& size);

struct CheckedJpeg {
  DecodedFrame frame;      ///< without samples, unless the stream is lossless
  std::string dct_stream;  ///< otherwise, the stream less the segments that decoding does not need
};

/// Follows every Huffman code, since libjpeg makes up what is damaged or missing.
CheckedJpeg check_jpeg(std::string_view stream, const FrameSize& size);
DecodedFrame decode_jpeg_dct(const CheckedJpeg& jpeg, const FrameSize& size);

inline void require_grey_frame(const char* codec, const FrameSize& found, std::size_t components,
                               const FrameSize& size) {
  if (found == size && components == 1) return;
  const auto words = [](const FrameSize& each) {
    return std::to_string(each.columns) + " x " + std::to_string(each.rows);
  };
  throw Refusal{std::string("damaged: its ") + codec + " stream holds " + words(found) + " x " +
                std::to_string(components) + " samples, but its header says " + words(size) + " x 1"};
}

}  // namespace diffdvr
