// JPEG-LS, by CharLS.
#include "codecs.hpp"

#ifdef DIFFDVR_HAS_CHARLS
#include <charls/charls.h>

namespace diffdvr {
namespace {

template <class Sample>
std::vector<std::uint32_t> samples_of(const charls::jpegls_decoder& decoder, const FrameSize& size) {
  std::vector<Sample> samples(size.area());
  decoder.decode(samples);
  return {samples.begin(), samples.end()};
}

}  // namespace

DecodedFrame decode_jpeg_ls(std::string_view stream, const FrameSize& size) {
  // What follows the end marker is DICOM's padding.
  const std::size_t end = stream.rfind("\xff\xd9");
  if (end == std::string_view::npos) throw Refusal{"truncated or damaged: its JPEG-LS stream ends early"};
  try {
    charls::jpegls_decoder decoder;
    decoder.source(stream.data(), end + 2).read_header();
    const charls::frame_info frame = decoder.frame_info();
    require_grey_frame("JPEG-LS", {frame.width, frame.height}, frame.component_count, size);
    return {
        frame.bits_per_sample <= 8 ? samples_of<std::uint8_t>(decoder, size) : samples_of<std::uint16_t>(decoder, size),
        frame.bits_per_sample};
  } catch (const charls::jpegls_error& error) {
    throw Refusal{std::string("damaged: its JPEG-LS stream cannot be decoded (") + error.what() + ")"};
  }
}

}  // namespace diffdvr
#else
diffdvr::DecodedFrame diffdvr::decode_jpeg_ls(std::string_view, const FrameSize&) {
  throw Refusal{"its pixels are JPEG-LS; install CharLS (Debian package libcharls-dev), and build again"};
}
#endif
