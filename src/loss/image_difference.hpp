// The figures by which `compare` judges two images.
#pragma once

#include <cstdint>
#include <optional>

#include "core/image.hpp"

namespace diffdvr {

/// Over premultiplied RGBA.
struct ImageDifference {
  double largest = 0;
  int column = 0, row = 0;  ///< of the largest
  double rms = 0, psnr = 0;
  std::optional<double> ssim;    ///< unless the images are smaller than its window
  double differing_percent = 0;  ///< of the pixels
};

std::int64_t count_not_finite(const Image& image);

/// The images must be finite and of one size. A pixel differs if a channel is off by more than `tolerance`.
ImageDifference image_difference(const Image& a, const Image& b, double tolerance);

}  // namespace diffdvr
