// Colour entropy: each pixel is shared among a palette's colours by a softmax of its distances to them.
#pragma once

#include "kernels/arrays/image_pair.hpp"

namespace diffdvr {

struct Palette {
  const Rgba<float>* colors;
  int size;

  template <class Real>
  DVR_INLINE Real distance(const Rgba<Real>& pixel, int entry) const {
    const Rgba<Real> offset = pixel - rgba<Real>(colors[entry]);
    return sqrt(dot_color(offset, offset));
  }
};

/// The softmax's denominator, for each pixel.
template <class Real>
struct PaletteTotals {
  ImagePairs<Real> images;
  Palette palette;
  Real* totals;

  DVR_INLINE std::int64_t count() const { return images.view_count * images.area(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    Real total = 0;
    for (int entry = 0; entry < palette.size; ++entry)
      total += std::exp(-palette.distance(images.pixels[index], entry));
    totals[index] = total;
  }
};

/// The share of each colour in each view.
template <class Real>
struct PaletteShares {
  static constexpr int width = 1;

  ImagePairs<Real> images;
  Palette palette;
  const Real* totals;
  double* sums;  ///< [view, colour], in pixels

  DVR_INLINE std::int64_t groups() const { return static_cast<std::int64_t>(images.view_count) * palette.size; }
  DVR_INLINE std::int64_t count() const { return images.area(); }

  DVR_INLINE void add(std::int64_t group, std::int64_t pixel, double* sum) const {
    const std::int64_t index = group / palette.size * images.area() + pixel;
    sum[0] += std::exp(-palette.distance(images.pixels[index], static_cast<int>(group % palette.size))) / totals[index];
  }
};

/// In bits.
DVR_INLINE double palette_entropy(const double* shares, int size, double area) {
  double entropy = 0;
  for (int entry = 0; entry < size; ++entry) {
    if (shares[entry] > 0) entropy -= shares[entry] / area * std::log2(shares[entry] / area);
  }
  return entropy;
}

/// The derivative of that entropy by one pixel, times the area.
DVR_INLINE Rgba<float> palette_entropy_backward(const Palette& palette, const double* shares, double area,
                                                const Rgba<float>& pixel, float total) {
  // The shares sum to a constant, so only the differences among their derivatives matter.
  const auto d_share = [&](int entry) { return -std::log2(max(static_cast<float>(shares[entry] / area), 1e-30F)); };
  const auto share = [&](int entry) { return std::exp(-palette.distance(pixel, entry)) / total; };
  float mean = 0;
  for (int entry = 0; entry < palette.size; ++entry) mean += share(entry) * d_share(entry);
  Rgba<float> sum{};
  for (int entry = 0; entry < palette.size; ++entry) {
    const float distance = palette.distance(pixel, entry);
    if (distance > 0)
      sum = mul_add(share(entry) * (d_share(entry) - mean) / distance, palette.colors[entry] - pixel, sum);
  }
  return {sum.r, sum.g, sum.b, 0};
}

}  // namespace diffdvr
