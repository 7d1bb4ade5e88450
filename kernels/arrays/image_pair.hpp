// A batch of rendered images beside their references.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/math/rgba.hpp"

namespace diffdvr {

/// [row, column, channel]. A pixel that is left out holds NaN in every channel.
struct ReferenceView {
  const float* values;
  int channels;    ///< 4, or 1 for grey
  bool has_alpha;  ///< some pixel is not opaque
};

/// How much of a reference's pixel its object covers.
DVR_INLINE float coverage_of(const ReferenceView& reference, const Rgba<float>& pixel) {
  return reference.has_alpha ? pixel.a : (pixel.r + pixel.g + pixel.b) / 3;
}

/// The means of squares of pixels, over those that are not left out.
struct BinPixels {
  ReferenceView fine;
  int fine_columns, factor, columns, rows;
  float* means;

  DVR_INLINE std::int64_t count() const { return static_cast<std::int64_t>(columns) * rows * fine.channels; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const std::int64_t pixel = index / fine.channels,
                       first = (pixel / columns * fine_columns + pixel % columns) * factor;
    float sum = 0, kept = 0;
    for (std::int64_t row = 0; row < factor; ++row) {
      for (int column = 0; column < factor; ++column) {
        const float value = fine.values[(first + row * fine_columns + column) * fine.channels + index % fine.channels];
        sum += std::isnan(value) ? 0 : value;
        kept += std::isnan(value) ? 0 : 1;
      }
    }
    means[index] = sum / kept;
  }
};

template <class Real>
struct ImagePairs {
  const Rgba<Real>* pixels;         ///< [view, row, column], without the background
  const ReferenceView* references;  ///< null if there are none
  int view_count, width, height;
  Rgba<float> background;

  DVR_INLINE std::int64_t area() const { return static_cast<std::int64_t>(width) * height; }
  DVR_INLINE Rgba<Real> bare(std::int64_t view, std::int64_t pixel) const { return pixels[view * area() + pixel]; }

  DVR_INLINE Rgba<Real> shown(std::int64_t view, std::int64_t pixel) const {
    return over(bare(view, pixel), rgba<Real>(background));
  }

  DVR_INLINE Rgba<Real> wanted(std::int64_t view, std::int64_t pixel) const {
    const ReferenceView reference = references[view];
    if (reference.channels == 4) {
      return over(rgba<Real>(reinterpret_cast<const Rgba<float>*>(reference.values)[pixel]), rgba<Real>(background));
    }
    const Real grey = reference.values[pixel];
    return {grey, grey, grey, grey * 0 + 1};
  }

  DVR_INLINE float coverage(std::int64_t view, std::int64_t pixel) const {
    const ReferenceView reference = references[view];
    if (reference.channels == 1) return reference.values[pixel];
    return coverage_of(reference, reinterpret_cast<const Rgba<float>*>(reference.values)[pixel]);
  }
};

template <class Real>
DVR_INLINE bool is_kept(const Rgba<Real>& wanted) {
  return !std::isnan(wanted.a);
}

/// `function` of the same channel of each.
template <class Function, class... Colors>
DVR_INLINE auto each_channel(Function function, const Colors&... colors) {
  return Rgba<decltype(function(colors.r...))>{function(colors.r...), function(colors.g...), function(colors.b...),
                                               function(colors.a...)};
}

}  // namespace diffdvr
