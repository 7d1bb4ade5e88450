// Where adjoint mode starts: the derivative by each pixel of a batch, from a built-in loss or from a caller.
#pragma once

#include <cstdint>

#include "kernels/arrays/greatest.hpp"
#include "kernels/math/rgba.hpp"

namespace diffdvr {

struct PixelGradient {
  Rgba<float>* d_pixels;  ///< [view, row, column], by the pixels without a background
  float* max_d_pixel;     ///< the greatest magnitude among them; zero at first

  DVR_INLINE void store(std::int64_t index, const Rgba<float>& d_pixel) const {
    d_pixels[index] = d_pixel;
    raise_to(max_d_pixel, max(max(abs(d_pixel.r), abs(d_pixel.g)), max(abs(d_pixel.b), abs(d_pixel.a))));
  }
};

/// Takes a derivative by the finished images back through their background.
struct BackgroundBackward {
  const Rgba<float>* d_images;
  std::int64_t size;
  Rgba<float> background;
  PixelGradient result;

  DVR_INLINE std::int64_t count() const { return size; }
  DVR_INLINE void operator()(std::int64_t index) const {
    result.store(index, over_backward(d_images[index], background));
  }
};

}  // namespace diffdvr
