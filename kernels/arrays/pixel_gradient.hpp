// Where adjoint mode starts: the derivative by each pixel of a batch, from a built-in loss or from a caller.
#pragma once

#include <cstdint>

#include "kernels/arrays/greatest.hpp"
#include "kernels/march/adjoint_job.hpp"
#include "kernels/optics/blend.hpp"

namespace diffdvr {

struct PixelGradient {
  Rgba<float>* d_pixels;  ///< [view, row, column], by the pixels without a background
  float* max_d_pixel;     ///< the greatest magnitude among them; zero at first

  DVR_INLINE static float magnitude(const Rgba<float>& x) {
    return max(max(abs(x.r), abs(x.g)), max(abs(x.b), abs(x.a)));
  }

  DVR_INLINE void store(std::int64_t index, const Rgba<float>& d_pixel) const {
    store(index, d_pixel, magnitude(d_pixel));
  }

  DVR_INLINE void store(std::int64_t index, const Rgba<float>& d_pixel, float bound) const {
    d_pixels[index] = d_pixel;
    raise_to(max_d_pixel, bound);
  }
};

/// Takes a caller's derivative by the finished images back through their background. If it is not finite, or there is a
/// `fault`, the unit of all sums becomes infinite, and so every derivative NaN.
struct BackgroundBackward {
  const Rgba<float>*d_images, *pixels;
  std::int64_t size;
  Rgba<float> background;
  const float* fault;  ///< see FindFault; or null
  PixelGradient result;

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const Rgba<float> d = over_backward(d_images[index], background);
    const bool is_sound =
        is_finite(d.r) && is_finite(d.g) && is_finite(d.b) && is_finite(d.a) && (fault == nullptr || *fault == 0);
    const float bound = max(PixelGradient::magnitude(d) * amplification(pixels[index]), min_d_pixel);
    result.store(index, d, is_sound ? bound : float_infinity);
  }
};

}  // namespace diffdvr
