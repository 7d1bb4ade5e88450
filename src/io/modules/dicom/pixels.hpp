// The pixels of a parsed DICOM file, decoded a frame at a time.
#pragma once

#include <span>

#include "codecs.hpp"
#include "gdcm_file.hpp"

namespace diffdvr {

/// It points into the file, which must outlive it.
class Pixels {
 public:
  /// Throws a Refusal if the file has fewer pixels than its header says.
  explicit Pixels(const gdcm::File& file);

  std::size_t frames() const { return frames_; }
  /// Whether the file holds whole frames beyond those that its header counts.
  bool has_spare_frames() const;

  /// The stored values of a grey frame. One bit becomes a byte. Several threads may call it at once.
  void decode(std::size_t frame, std::span<char> bytes) const;

 private:
  void find_streams(const gdcm::SequenceOfFragments& fragments);
  DecodedFrame unpack(std::size_t frame) const;
  DecodedFrame decompress(std::size_t frame) const;
  int value_bits(const DecodedFrame& frame) const;

  gdcm::TransferSyntax syntax_;
  FrameSize size_;
  std::size_t frames_ = 1;
  int bits_allocated_ = 0, bits_stored_ = 0;
  int low_bit_ = 0;  ///< of the stored bits, among the allocated ones
  bool is_signed_ = false, is_float_ = false;
  bool has_swapped_halves_ = false;  ///< GDCM turned big-endian samples of 32 bits as two words

  std::string_view plain_;
  std::vector<std::vector<std::string_view>> streams_;  ///< the fragments of each compressed frame
};

}  // namespace diffdvr
