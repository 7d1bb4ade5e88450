#include "pixels.hpp"

#include <gdcmSequenceOfFragments.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

namespace diffdvr {
namespace {

using Syntax = gdcm::TransferSyntax;

constexpr std::string_view jpeg_start = "\xff\xd8", codestream_start = "\xff\x4f\xff\x51", jp2_start{"\0\0\0\x0cjP", 6};

int word_of(const gdcm::DataSet& set, std::uint32_t tag) {
  const std::string_view bytes = bytes_of(set, tag);
  std::uint16_t word = 0;
  if (bytes.size() >= sizeof word) std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

bool is_jpeg_2000(std::string_view stream) {
  return stream.starts_with(codestream_start) || stream.starts_with(jp2_start);
}

bool is_jpeg_ls(const Syntax& syntax) {
  return syntax == Syntax::JPEGLSLossless || syntax == Syntax::JPEGLSNearLossless;
}

bool is_jpeg_2000(const Syntax& syntax) {
  return syntax == Syntax::JPEG2000Lossless || syntax == Syntax::JPEG2000 || syntax == Syntax::JPEG2000Part2Lossless ||
         syntax == Syntax::JPEG2000Part2;
}

template <class Sample>
void widen(std::string_view bytes, std::vector<std::uint32_t>& samples) {
  for (std::size_t i = 0; i < samples.size(); ++i) {
    Sample sample = 0;
    std::memcpy(&sample, &bytes[i * sizeof sample], sizeof sample);
    samples[i] = sample;
  }
}

template <class Sample>
void narrow(const std::vector<std::uint32_t>& samples, std::span<char> bytes) {
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto sample = static_cast<Sample>(samples[i]);
    std::memcpy(&bytes[i * sizeof sample], &sample, sizeof sample);
  }
}

/// The other bits may hold anything, such as an overlay, and a codec that knows no sign leaves them 0.
void keep_bits(std::vector<std::uint32_t>& samples, int low_bit, int bits, bool is_signed) {
  const std::uint32_t sign = 1U << (bits - 1), mask = sign | (sign - 1), offset = is_signed ? sign : 0;
  for (std::uint32_t& sample : samples) sample = ((sample >> low_bit & mask) ^ offset) - offset;
}

}  // namespace

Pixels::Pixels(const gdcm::File& file) : syntax_(file.GetHeader().GetDataSetTransferSyntax()) {
  const gdcm::DataSet& set = file.GetDataSet();
  size_.rows = word_of(set, 0x00280010);
  size_.columns = word_of(set, 0x00280011);
  bits_allocated_ = word_of(set, 0x00280100);
  bits_stored_ = word_of(set, 0x00280101);
  if (bits_stored_ == 0 || bits_stored_ > bits_allocated_) bits_stored_ = bits_allocated_;
  const int high_bit = word_of(set, 0x00280102);
  if (high_bit < bits_allocated_) low_bit_ = std::max(0, high_bit + 1 - bits_stored_);
  is_signed_ = word_of(set, 0x00280103) == 1 && bits_allocated_ > 1;
  if (size_.area() == 0 || bits_allocated_ == 0)
    throw Refusal{"damaged: it has pixels, but lacks Rows, Columns or BitsAllocated"};

  const auto has = [&](std::uint32_t tag) { return set.FindDataElement(gdcm::Tag(tag)); };
  is_float_ = !has(pixel_data);
  if (is_float_ && bits_allocated_ != (has(float_pixel_data) ? 32 : 64))
    throw Refusal{"damaged: its BitsAllocated is not that of its floats"};
  const gdcm::DataElement& element = set.GetDataElement(
      gdcm::Tag(!is_float_ ? pixel_data : (has(float_pixel_data) ? float_pixel_data : double_pixel_data)));
  has_swapped_halves_ = syntax_ == Syntax::ExplicitVRBigEndian && bits_allocated_ == 32 && !is_float_;

  constexpr double max_frames = 0x1p31;
  const double frames = std::atof(std::string(bytes_of(set, 0x00280008)).c_str());
  frames_ = frames >= 1 ? static_cast<std::size_t>(std::min(frames, max_frames)) : 1;
  plain_ = bytes_of(element);
  if (!element.IsEmpty() && element.GetSequenceOfFragments() != nullptr)
    find_streams(*element.GetSequenceOfFragments());
  if (std::max(streams_.size(), 8 * plain_.size() / (size_.area() * bits_allocated_)) < frames_)
    throw Refusal{"truncated, or its header is wrong: it has fewer pixels than Rows x Columns x NumberOfFrames"};
}

/// The table of offsets is optional, and often wrong; but a frame begins a fragment, and with its codec's marker.
void Pixels::find_streams(const gdcm::SequenceOfFragments& fragments) {
  const std::size_t count = fragments.GetNumberOfFragments();
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view bytes = bytes_of(fragments.GetFragment(i));
    const bool has_marker = is_jpeg_2000(syntax_) ? is_jpeg_2000(bytes) : bytes.starts_with(jpeg_start);
    if (i == 0 || count == frames_ || has_marker || syntax_ == Syntax::RLELossless) streams_.emplace_back();
    streams_.back().push_back(bytes);
  }
}

bool Pixels::has_spare_frames() const {
  const std::size_t frame_bits = size_.area() * bits_allocated_;
  // Plain pixels are padded to an even number of bytes.
  return streams_.size() > frames_ || 8 * plain_.size() >= frames_ * frame_bits + std::max<std::size_t>(frame_bits, 16);
}

DecodedFrame Pixels::unpack(std::size_t frame) const {
  std::vector<std::uint32_t> samples(size_.area());
  const std::string_view bytes = plain_.substr(frame * size_.area() * bits_allocated_ / 8);
  if (bits_allocated_ == 8) widen<std::uint8_t>(bytes, samples);
  if (bits_allocated_ == 16) widen<std::uint16_t>(bytes, samples);
  if (bits_allocated_ == 32) widen<std::uint32_t>(bytes, samples);
  // Frames of single bits follow each other without padding.
  for (std::size_t i = 0, bit = frame * size_.area() % 8; bits_allocated_ == 1 && i < samples.size(); ++i, ++bit)
    samples[i] = static_cast<std::uint8_t>(bytes[bit / 8]) >> bit % 8 & 1;
  if (has_swapped_halves_) {
    for (std::uint32_t& sample : samples) sample = std::rotl(sample, 16);
  }
  if (syntax_ == Syntax::ImplicitVRBigEndianPrivateGE && bits_allocated_ == 16) {
    for (std::uint32_t& sample : samples) sample = std::rotl(static_cast<std::uint16_t>(sample), 8);
  }
  return {std::move(samples), bits_allocated_};
}

DecodedFrame Pixels::decompress(std::size_t frame) const {
  std::string stream;
  for (const std::string_view fragment : streams_[frame]) stream += fragment;
  if (syntax_ == Syntax::RLELossless && bits_allocated_ > 1) return decode_rle(stream, size_, bits_allocated_ / 8);
  if (is_jpeg_2000(syntax_) || is_jpeg_2000(stream)) return decode_jpeg_2000(stream, size_);
  if (is_jpeg_ls(syntax_)) return decode_jpeg_ls(stream, size_);
  if (!stream.starts_with(jpeg_start)) {
    throw Refusal{std::string("its pixels are damaged, or compressed in a way that is not read (transfer syntax ") +
                  (syntax_.GetString() != nullptr ? syntax_.GetString() : "unknown") + ")"};
  }
  CheckedJpeg jpeg = check_jpeg(stream, size_);
  return jpeg.dct_stream.empty() ? std::move(jpeg.frame) : decode_jpeg_dct(jpeg, size_);
}

/// In JPEG 2000 and JPEG-LS the stream's precision counts (PS3.5, 8.2.3 and 8.2.4), unless it knows no sign, and is
/// only a wider container for values of BitsStored.
int Pixels::value_bits(const DecodedFrame& frame) const {
  if (!is_jpeg_2000(syntax_) && !is_jpeg_ls(syntax_)) return bits_stored_;
  const bool is_container =
      !frame.is_signed && bits_stored_ < frame.precision && std::ranges::max(frame.samples) >> bits_stored_ == 0;
  return is_container ? bits_stored_ : frame.precision;
}

void Pixels::decode(std::size_t frame, std::span<char> bytes) const {
  const int width = (bits_allocated_ + 7) / 8;
  const bool is_known = is_float_ ? streams_.empty() : std::has_single_bit(1U * bits_allocated_) && width <= 4;
  if (frame >= frames_ || bytes.size() != size_.area() * width || !is_known)
    throw Refusal{"damaged, or it changed while it was read: its pixels are not as its header said"};
  if (is_float_) {
    plain_.copy(bytes.data(), bytes.size(), frame * bytes.size());
    return;
  }
  DecodedFrame decoded = streams_.empty() ? unpack(frame) : decompress(frame);
  const int bits = value_bits(decoded);
  if (bits > 8 * width) throw Refusal{"damaged: its compressed pixels have more bits than BitsAllocated"};
  const bool holds_whole_words = streams_.empty() || syntax_ == Syntax::RLELossless;
  keep_bits(decoded.samples, holds_whole_words ? low_bit_ : 0, bits, is_signed_);
  if (width == 1) narrow<std::uint8_t>(decoded.samples, bytes);
  if (width == 2) narrow<std::uint16_t>(decoded.samples, bytes);
  if (width == 4) narrow<std::uint32_t>(decoded.samples, bytes);
}

}  // namespace diffdvr
