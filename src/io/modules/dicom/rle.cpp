// DICOM PS3.5, annex G: a segment of PackBits for each byte of a sample, the most significant first.
#include "bytes.hpp"
#include "codecs.hpp"

namespace diffdvr {
namespace {

constexpr const char* what = "RLE stream";

void append_bytes(ByteCursor segment, std::vector<std::uint32_t>& samples) {
  for (std::size_t at = 0; at < samples.size();) {
    const int code = segment.byte();
    if (code == 128) continue;
    const bool is_run = code > 128;
    const std::size_t count = is_run ? 257 - code : code + 1;
    const std::string_view bytes = segment.take(is_run ? 1 : count);
    // Some writers pad a segment to an even length before they pack it.
    if (at + count > samples.size() + 1) throw Refusal{"damaged: its RLE stream has a run past the last pixel"};
    for (std::size_t i = 0; i < count && at < samples.size(); ++i, ++at)
      samples[at] = samples[at] << 8 | static_cast<std::uint8_t>(bytes[is_run ? 0 : i]);
  }
  if (segment.rest().size() > 2 && segment.rest().find_first_not_of('\0') != std::string_view::npos)
    throw Refusal{"damaged: its RLE stream has more pixels than Rows x Columns"};
}

}  // namespace

DecodedFrame decode_rle(std::string_view stream, const FrameSize& size, int bytes_per_sample) {
  constexpr std::size_t header_bytes = 64;
  ByteCursor header(ByteCursor(stream, what).take(header_bytes), what);
  if (header.little_u32() != static_cast<std::uint32_t>(bytes_per_sample))
    throw Refusal{"damaged: its RLE stream does not have one segment for each byte of a pixel"};
  DecodedFrame frame{std::vector<std::uint32_t>(size.area()), 8 * bytes_per_sample};
  std::size_t begin = header.little_u32();
  for (int segment = 1; segment <= bytes_per_sample; ++segment) {
    const std::size_t end = segment < bytes_per_sample ? header.little_u32() : stream.size();
    if (begin < header_bytes || begin > end || end > stream.size())
      throw Refusal{"truncated or damaged: a segment lies outside its RLE stream"};
    append_bytes({stream.substr(begin, end - begin), what}, frame.samples);
    begin = end;
  }
  return frame;
}

}  // namespace diffdvr
