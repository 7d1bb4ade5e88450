// The image terms of the loss, and their derivative by each pixel.
#pragma once

#include <atomic>

#include "kernels/arrays/palette.hpp"
#include "kernels/arrays/ssim.hpp"

namespace diffdvr {

/// The columns of `PixelSums`. x and y run over the colours of the image and of its reference.
struct PixelSum {
  enum : std::uint8_t { kept, absolute, squared, x, y, xx, yy, xy, alpha, alpha_log_alpha, count };
};

template <class Real>
struct PixelSums {
  static constexpr int width = PixelSum::count;

  ImagePairs<Real> images;
  Objective weights;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return images.view_count; }
  DVR_INLINE std::int64_t count() const { return images.area(); }

  DVR_INLINE void add(std::int64_t view, std::int64_t pixel, double* sum) const {
    if (const Real alpha = images.bare(view, pixel).a; weights.opacity_entropy != 0 && !(alpha <= 0)) {
      sum[PixelSum::alpha] += alpha;
      sum[PixelSum::alpha_log_alpha] += alpha * std::log2(alpha);
    }
    if (images.references == nullptr) return;
    const Rgba<Real> shown = images.shown(view, pixel), wanted = images.wanted(view, pixel), error = shown - wanted;
    if (!is_kept(wanted)) return;
    sum[PixelSum::kept] += 1;
    sum[PixelSum::absolute] += abs(error.r) + abs(error.g) + abs(error.b) + abs(error.a);
    sum[PixelSum::squared] += dot(error, error);
    if (weights.ncc == 0) return;
    const Rgba<double> x = rgba<double>(shown), y = rgba<double>(wanted);
    sum[PixelSum::x] += x.r + x.g + x.b;
    sum[PixelSum::y] += y.r + y.g + y.b;
    sum[PixelSum::xx] += dot_color(x, x);
    sum[PixelSum::yy] += dot_color(y, y);
    sum[PixelSum::xy] += dot_color(x, y);
  }
};

/// One view's loss, and what its pixels' derivatives need to know of the whole image.
struct ViewLoss {
  double loss;
  double squared_error;  ///< the mean
  float by_absolute, by_squared, by_similarity;
  float mean_x, mean_y, by_x, by_y;  ///< the correlation's derivative is by_x (x - mean_x) + by_y (y - mean_y)
  float by_log_alpha, mean_log_alpha, by_empty_alpha;
  float by_palette_entropy;
};

struct ViewLosses {
  int view_count;
  double area;
  Objective weights;
  const double *pixel_sums, *ssim_sums, *palette_shares;
  int palette_size;
  ViewLoss* losses;

  DVR_INLINE std::int64_t count() const { return view_count; }

  DVR_INLINE void operator()(std::int64_t view) const {
    const double* sum = pixel_sums + view * PixelSum::count;
    ViewLoss result{};
    if (sum[PixelSum::kept] > 0) add_differences(sum, result);
    if (weights.ncc != 0) add_correlation(sum, result);
    if (weights.opacity_entropy != 0 && !(sum[PixelSum::alpha] <= 0) && area > 1) add_opacity_entropy(sum, result);
    if (weights.dssim != 0 && ssim_sums[2 * view + 1] > 0) {
      result.by_similarity = static_cast<float>(-weights.dssim / 2 / ssim_sums[2 * view + 1]);
      result.loss += weights.dssim * (1 - ssim_sums[2 * view] / ssim_sums[2 * view + 1]) / 2;
    }
    if (weights.color_entropy != 0) {
      const double per_bit = -weights.color_entropy / std::log2(static_cast<double>(palette_size));
      result.loss += per_bit * palette_entropy(palette_shares + view * palette_size, palette_size, area);
      result.by_palette_entropy = static_cast<float>(per_bit / area);
    }
    losses[view] = result;
  }

  DVR_INLINE void add_differences(const double* sum, ViewLoss& result) const {
    const double values = 4 * sum[PixelSum::kept];
    result.squared_error = sum[PixelSum::squared] / values;
    result.loss += weights.l1 * sum[PixelSum::absolute] / values + weights.l2 * result.squared_error;
    result.by_absolute = static_cast<float>(weights.l1 / values);
    result.by_squared = static_cast<float>(weights.l2 / values);
  }

  DVR_INLINE void add_correlation(const double* sum, ViewLoss& result) const {
    const double values = max(3 * sum[PixelSum::kept], 1.0), x = sum[PixelSum::x] / values,
                 y = sum[PixelSum::y] / values;
    const double spread_x = sum[PixelSum::xx] - values * x * x, spread_y = sum[PixelSum::yy] - values * y * y;
    constexpr double rounding = 1e-12;
    result.loss += weights.ncc;
    if (spread_x <= rounding * sum[PixelSum::xx] || spread_y <= rounding * sum[PixelSum::yy]) return;  // constant
    const double per_product = 1 / sqrt(spread_x * spread_y);
    const double correlation = (sum[PixelSum::xy] - values * x * y) * per_product;
    result.loss -= weights.ncc * correlation;
    result.mean_x = static_cast<float>(x);
    result.mean_y = static_cast<float>(y);
    result.by_x = static_cast<float>(weights.ncc * correlation / spread_x);
    result.by_y = static_cast<float>(-weights.ncc * per_product);
  }

  DVR_INLINE void add_opacity_entropy(const double* sum, ViewLoss& result) const {
    const double total = sum[PixelSum::alpha], mean_log = sum[PixelSum::alpha_log_alpha] / total;
    const double per_bit = -weights.opacity_entropy / std::log2(area), bits = std::log2(total) - mean_log;
    result.loss += per_bit * bits;
    result.mean_log_alpha = static_cast<float>(mean_log);
    result.by_log_alpha = static_cast<float>(-per_bit / total);
    result.by_empty_alpha = static_cast<float>(per_bit * (log2_e - bits) / total);  // p log p has no slope at 0
  }
};

/// Raises `largest` to `magnitude`.
DVR_INLINE void raise_to(float* largest, float magnitude) {
#ifdef __CUDA_ARCH__
  if (magnitude > *largest) atomicMax(reinterpret_cast<int*>(largest), __float_as_int(magnitude));
#else
  const std::atomic_ref shared(*largest);
  for (float seen = shared.load(std::memory_order_relaxed); magnitude > seen;) {
    if (shared.compare_exchange_weak(seen, magnitude, std::memory_order_relaxed)) return;
  }
#endif
}

/// The derivative of each view's loss by its bare pixels.
struct PixelGradients {
  ImagePairs<float> images;
  const ViewLoss* losses;
  const Rgba<ByMoments>* ssim_by_rows;
  Palette palette;
  const float* palette_totals;
  const double* palette_shares;
  Rgba<float>* by_pixels;
  float* largest;  ///< zero at first

  DVR_INLINE std::int64_t count() const { return images.view_count * images.area(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    const std::int64_t view = index / images.area(), pixel = index - view * images.area();
    const ViewLoss& loss = losses[view];
    const Rgba<float> bare = images.pixels[index];
    Rgba<float> by = images.references == nullptr ? Rgba<float>{} : by_shown(loss, view, pixel);
    by.a -= dot(by, images.background);
    if (loss.by_log_alpha != 0) {
      by.a += bare.a > 0 ? loss.by_log_alpha * (std::log2(bare.a) - loss.mean_log_alpha) : loss.by_empty_alpha;
    }
    if (loss.by_palette_entropy != 0) {
      const Rgba<float> by_color =
          palette_entropy_by_pixel(palette, palette_shares + view * palette.size, static_cast<double>(images.area()),
                                   bare, palette_totals[index]);
      by = mul_add(loss.by_palette_entropy, by_color, by);
    }
    by_pixels[index] = by;
    raise_to(largest, max(max(abs(by.r), abs(by.g)), max(abs(by.b), abs(by.a))));
  }

  DVR_INLINE Rgba<float> by_shown(const ViewLoss& loss, std::int64_t view, std::int64_t pixel) const {
    const Rgba<float> shown = images.shown(view, pixel), wanted = images.wanted(view, pixel);
    if (!is_kept(wanted)) return {};
    const auto by_difference = [&](float x, float y) {
      return (x > y ? loss.by_absolute : x < y ? -loss.by_absolute : 0) + 2 * loss.by_squared * (x - y);
    };
    const auto by_correlation = [&](float x, float y) {
      return loss.by_x * (x - loss.mean_x) + loss.by_y * (y - loss.mean_y);
    };
    Rgba<float> correlation = each_channel(by_correlation, shown, wanted);
    correlation.a = 0;
    const Rgba<float> by = each_channel(by_difference, shown, wanted) + correlation;
    if (loss.by_similarity == 0) return by;
    const Rgba<ByMoments>* by_rows = ssim_by_rows + view * images.area() + pixel;
    return mul_add(loss.by_similarity, ssim_by_pixel(by_rows, pixel % images.width, shown, wanted), by);
  }
};

}  // namespace diffdvr
