// Structural similarity, by channel, in Gaussian windows that lie wholly inside the image.
#pragma once

#include "kernels/arrays/image_pair.hpp"

namespace diffdvr {

inline constexpr int ssim_side = 11;

/// exp(-(tap - 5)^2 / (2 * 1.5^2)), scaled to a sum of 1.
template <class Real>
DVR_INLINE Real ssim_weight(int tap) {
  constexpr double weights[] = {0.26601172486179436, 0.21300553771125369,  0.10936068950970002,
                                0.03600077212843083, 0.007598758135239185, 0.00102838008447911};
  return static_cast<Real>(weights[tap < 5 ? 5 - tap : tap - 5]);
}

/// Weighted means of a pixel x, its reference y, and their products.
template <class Real>
struct Moments {
  Real x, y, xx, yy, xy;
};

/// The derivative of similarity by the three moments that depend on x.
struct MomentGradient {
  float x, xx, xy;
};

/// Blurs along rows. The result has a place for each pixel, of which the last ten of each row stay unset.
template <class Real>
struct SsimRows {
  ImagePairs<Real> images;
  Rgba<Moments<Real>>* blurred;

  DVR_INLINE std::int64_t count() const { return images.view_count * images.area(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    const std::int64_t view = index / images.area(), pixel = index % images.area();
    if (pixel % images.width + ssim_side > images.width) return;
    Rgba<Moments<Real>> sums{};
    DVR_UNROLL
    for (int tap = 0; tap < ssim_side; ++tap) {
      const auto add = [w = ssim_weight<Real>(tap)](const Moments<Real>& m, Real x, Real y) {
        return Moments<Real>{m.x + w * x, m.y + w * y, m.xx + w * x * x, m.yy + w * y * y, m.xy + w * x * y};
      };
      sums = each_channel(add, sums, images.shown(view, pixel + tap), images.wanted(view, pixel + tap));
    }
    blurred[index] = sums;
  }
};

/// Blurs along columns, and sums for each view the similarities and their number. A window that holds a pixel which is
/// left out does not count.
template <class Real>
struct SsimWindows {
  static constexpr int width = 2;

  ImagePairs<Real> images;
  const Rgba<Moments<Real>>* blurred;
  Rgba<MomentGradient>* d_moments;  ///< at each window's first pixel, and zero elsewhere
  double* sums;

  DVR_INLINE std::int64_t groups() const { return images.view_count; }
  DVR_INLINE std::int64_t count() const { return images.area(); }

  DVR_INLINE void add(std::int64_t view, std::int64_t pixel, double* sum) const {
    const std::int64_t index = view * images.area() + pixel;
    d_moments[index] = {};
    if (pixel % images.width + ssim_side > images.width || pixel / images.width + ssim_side > images.height) return;
    Rgba<Moments<Real>> means{};
    DVR_UNROLL
    for (int tap = 0; tap < ssim_side; ++tap) {
      const auto add_row = [w = ssim_weight<Real>(tap)](const Moments<Real>& m, const Moments<Real>& row) {
        return Moments<Real>{m.x + w * row.x, m.y + w * row.y, m.xx + w * row.xx, m.yy + w * row.yy, m.xy + w * row.xy};
      };
      means = each_channel(add_row, means, blurred[index + tap * images.width]);
    }
    if (std::isnan(means.a.y)) return;
    d_moments[index] = each_channel([&](const Moments<Real>& m) { return compare(m, sum[0]); }, means);
    sum[1] += 4;
  }

  DVR_INLINE static MomentGradient compare(const Moments<Real>& m, double& total) {
    constexpr auto c1 = static_cast<Real>(0.01 * 0.01), c2 = static_cast<Real>(0.03 * 0.03);
    const Real level = 2 * m.x * m.y + c1, covariance = 2 * (m.xy - m.x * m.y) + c2;
    const Real levels = m.x * m.x + m.y * m.y + c1, variances = (m.xx - m.x * m.x) + (m.yy - m.y * m.y) + c2;
    const Real per_product = 1 / (levels * variances), similarity = level * covariance * per_product;
    total += similarity;
    const Real d_x = 2 * (m.y * (covariance - level) - m.x * similarity * (variances - levels)) * per_product;
    return {static_cast<float>(d_x), static_cast<float>(-similarity / variances),
            static_cast<float>(2 * level * per_product)};
  }
};

/// The blur's transpose along one axis, for the pixel at `position` on it.
DVR_INLINE Rgba<MomentGradient> spread_back(const Rgba<MomentGradient>* at, std::int64_t position,
                                            std::int64_t stride) {
  Rgba<MomentGradient> sums{};
  DVR_UNROLL
  for (int tap = 0; tap < ssim_side; ++tap) {
    const auto add = [w = ssim_weight<float>(tap)](const MomentGradient& sum, const MomentGradient& d) {
      return MomentGradient{sum.x + w * d.x, sum.xx + w * d.xx, sum.xy + w * d.xy};
    };
    if (tap <= position) sums = each_channel(add, sums, at[-tap * stride]);
  }
  return sums;
}

/// Takes the windows' derivatives back along the columns.
struct SsimSpread {
  ImagePairs<float> images;
  const Rgba<MomentGradient>* d_moments;
  Rgba<MomentGradient>* d_rows;

  DVR_INLINE std::int64_t count() const { return images.view_count * images.area(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    d_rows[index] = spread_back(d_moments + index, index % images.area() / images.width, images.width);
  }
};

/// The derivative of the view's summed similarities by a pixel x, given `d_rows` there.
DVR_INLINE Rgba<float> ssim_backward(const Rgba<MomentGradient>* d_rows, std::int64_t column, const Rgba<float>& x,
                                     const Rgba<float>& y) {
  const auto chain = [](const MomentGradient& d, float shown, float wanted) {
    return d.x + 2 * shown * d.xx + wanted * d.xy;
  };
  return each_channel(chain, spread_back(d_rows, column, 1), x, y);
}

}  // namespace diffdvr
