// A batch of rendered images beside their references.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/rgba.hpp"

namespace diffdvr {

/// [row, column, channel]. A pixel that is left out holds NaN in every channel.
struct ReferenceView {
  const float* values;
  int channels;  ///< 4, or 1 for grey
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
