// What the tags of a TIFF's directory say of its pixels: their number, their type, and what each sample stands for.
#pragma once

#include <optional>

#include "io/image/samples.hpp"

namespace diffdvr {

class TiffHandle;

struct PixelFormat {
  ImageShape shape;  ///< once decoded, in the narrowest type that holds the bits; every sample is a channel
  int depth = 1;     ///< slices under this one directory
  int bits = 8;      ///< of a sample in the file
  int photometric = 1;
  int colours = 1;           ///< the first samples: 1, or 3 for red, green and blue
  std::optional<int> alpha;  ///< which sample, if any
  bool is_premultiplied = false;

  /// The samples of a grey pixel, less alpha: each is a measurement of its own. 1 for RGB.
  int value_count() const { return colours > 1 ? 1 : shape.channels - (alpha ? 1 : 0); }
  /// The sample that holds one of those values.
  int sample_of(int value) const { return alpha && value >= *alpha ? value + 1 : value; }
};

/// Of the directory that `file` is at.
PixelFormat pixel_format(const TiffHandle& file);

/// Throws unless the pixels are grey, RGB, YCbCr or a palette's, and libtiff has their compression.
void require_decodable(const TiffHandle& file, const PixelFormat& format);

}  // namespace diffdvr
