// The correlation of an image's colours with its reference's, or of the differences between their neighbours.
#pragma once

#include "kernels/arrays/image_pair.hpp"

namespace diffdvr {

/// 1 - a correlation, times its weight.
struct Correlation {
  /// The columns of its sums. x and y run over the colours of the image and of its reference.
  enum Sum : std::uint8_t { values, x, y, xx, yy, xy, count };

  double loss;
  float mean_x, mean_y, d_x, d_y;

  template <class Real>
  DVR_INLINE static void add(const Rgba<Real>& shown, const Rgba<Real>& wanted, double* sum) {
    const Rgba<double> own = rgba<double>(shown), other = rgba<double>(wanted);
    sum[values] += 3;
    sum[x] += own.r + own.g + own.b;
    sum[y] += other.r + other.g + other.b;
    sum[xx] += dot_color(own, own);
    sum[yy] += dot_color(other, other);
    sum[xy] += dot_color(own, other);
  }

  DVR_INLINE static Correlation of(const double* sum, double weight) {
    const double size = max(sum[values], 1.0), own = sum[x] / size, other = sum[y] / size;
    const double spread_x = sum[xx] - size * own * own, spread_y = sum[yy] - size * other * other;
    constexpr double rounding = 1e-12;
    if (spread_x <= rounding * sum[xx] || spread_y <= rounding * sum[yy]) return {weight};  // constant
    const double per_product = 1 / sqrt(spread_x * spread_y);
    const double correlation = (sum[xy] - size * own * other) * per_product;
    return {weight - weight * correlation, static_cast<float>(own), static_cast<float>(other),
            static_cast<float>(weight * correlation / spread_x), static_cast<float>(-weight * per_product)};
  }

  /// The loss's derivative by `shown`.
  DVR_INLINE Rgba<float> backward(const Rgba<float>& shown, const Rgba<float>& wanted) const {
    const auto slope = [&](float own, float other) { return d_x * (own - mean_x) + d_y * (other - mean_y); };
    return {slope(shown.r, wanted.r), slope(shown.g, wanted.g), slope(shown.b, wanted.b), 0};
  }
};

/// From a pixel to the next along x or along y, in both images.
template <class Real>
struct PixelDifference {
  bool counts = false;
  Rgba<Real> shown, wanted;

  DVR_INLINE PixelDifference(const ImagePairs<Real>& images, std::int64_t view, std::int64_t pixel, int axis) {
    const std::int64_t next = pixel + (axis == 0 ? 1 : images.width);
    if (pixel < 0 || next >= images.area() || (axis == 0 && next % images.width == 0)) return;
    shown = images.shown(view, next) - images.shown(view, pixel);
    wanted = images.wanted(view, next) - images.wanted(view, pixel);
    counts = is_kept(wanted);
  }
};

/// For the gradient correlation of Penney and others, "A Comparison of Similarity Measures for Use in 2-D-3-D Medical
/// Image Registration", 1998. The sums are [view, axis].
template <class Real>
struct DifferenceSums {
  static constexpr int width = Correlation::count;

  ImagePairs<Real> images;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return 2 * images.view_count; }
  DVR_INLINE std::int64_t count() const { return images.area(); }

  DVR_INLINE void add(std::int64_t group, std::int64_t pixel, double* sum) const {
    const PixelDifference difference(images, group / 2, pixel, static_cast<int>(group % 2));
    if (difference.counts) Correlation::add(difference.shown, difference.wanted, sum);
  }
};

/// The derivative of both axes' terms by a shown pixel.
DVR_INLINE Rgba<float> differences_backward(const Correlation (&along)[2], const ImagePairs<float>& images,
                                            std::int64_t view, std::int64_t pixel) {
  Rgba<float> sum{};
  for (int axis = 0; axis < 2; ++axis) {
    const PixelDifference to(images, view, pixel - (axis == 0 ? 1 : images.width), axis),
        from(images, view, pixel, axis);
    if (to.counts) sum = sum + along[axis].backward(to.shown, to.wanted);
    if (from.counts) sum = sum - along[axis].backward(from.shown, from.wanted);
  }
  return sum;
}

}  // namespace diffdvr
