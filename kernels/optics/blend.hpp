// Front-to-back compositing of a ray's samples, and its derivative.
// Max, "Optical Models for Direct Volume Rendering", 1995: C = sum of T_i alpha_i c_i, where T_i+1 = T_i (1 - alpha_i).
#if defined(DIFFDVR_KERNELS_OPTICS_BLEND_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_OPTICS_BLEND_HPP
#undef DIFFDVR_KERNELS_OPTICS_BLEND_HPP
#else
#define DIFFDVR_KERNELS_OPTICS_BLEND_HPP
#endif

#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/optics/views.hpp"
#include "kernels/options.hpp"

DVR_KERNELS_BEGIN

/// A ray stops once its transmittance is below this, which is at this optical depth.
inline constexpr float min_transmittance = 1e-5F;
inline constexpr double max_optical_depth = 11.512925464970229;

/// The share of light that passes a ray's samples so far.
template <class Real>
class Transmittance {
 public:
  Transmittance() = default;
  DVR_INLINE Transmittance(Optics optics, Mode mode, const Real& step)
      : optics_(optics),
        mode_(mode),
        step_(step),
        exponent_per_depth_(step * Real(-log2_e)),
        limit_(mode == Mode::composite ? P(max_optical_depth) / plain(step) : P(3e38F)),
        depth_(0),
        value_(1) {}

  DVR_INLINE const Real& step() const { return step_; }
  /// Not kept up under `depth_only`.
  DVR_INLINE const Real& value() const { return value_; }

  /// Whether further samples can still show.
  DVR_INLINE Mask<Real> remains() const {
    return optics_ == Optics::alpha ? plain(value_) >= P(min_transmittance) : plain(depth_) <= limit_;
  }

  /// Passes a sample that stands for `coverage` of a step, and returns its weight in the pixel, T alpha.
  DVR_INLINE Real absorb(const Real& absorption, const Real& coverage) {
    const Real before = value_;
    if (optics_ == Optics::alpha) {
      value_ = before * max(Real(1) - absorption * coverage * step_, Real(0));
    } else {
      // From the summed depth, because a product of factors so close to 1 would gather their rounding errors.
      depth_ = mul_add(absorption, coverage, depth_);
      if (optics_ == Optics::beer_lambert) value_ = pow2(depth_ * exponent_per_depth_);
    }
    return before - value_;
  }

  /// The premultiplied pixel, given the sum of the samples' weighted colours.
  DVR_INLINE Rgba<Real> pixel(const Rgba<Real>& radiance) const {
    const Real left = optics_ == Optics::depth_only ? pow2(depth_ * exponent_per_depth_) : value_;
    if (mode_ == Mode::composite) return {radiance.r, radiance.g, radiance.b, Real(1) - left};
    const Real grey = mode_ == Mode::xray ? depth_ * step_ : left;
    return {grey, grey, grey, Real(1)};
  }

 private:
  using P = Plain<Real>;

  Optics optics_;
  Mode mode_;
  Real step_, exponent_per_depth_;
  P limit_;     ///< of `depth_`
  Real depth_;  ///< the optical depth, divided by the step
  Real value_;
};

/// Adds a sample's colour with the weight that `absorb` gave it.
template <class Real>
DVR_INLINE void emit(Rgba<Real>& radiance, const Rgba<Real>& color, const Real& weight) {
  radiance.r = mul_add(weight, color.r, radiance.r);
  radiance.g = mul_add(weight, color.g, radiance.g);
  radiance.b = mul_add(weight, color.b, radiance.b);
}

/// How much a ray's light has grown, which it does only under a negative absorption. The bounds on sums grow with it.
template <class Real>
DVR_INLINE Real amplification(const Rgba<Real>& pixel) {
  return max(Real(1) - pixel.a, Real(1));
}

/// The most that the loss changes by any one sample of a ray.
template <class Real>
struct Sensitivity {
  Real color;  ///< by a channel of its colour, at a weight of 1
  Real depth;  ///< by its optical depth
};

/// The loss's derivative by one sample.
template <class Real>
struct SampleGradient {
  Rgba<Real> color;  ///< and absorption
  Real depth;        ///< by absorption times length
};

/// The loss's derivative by an optical depth that lies before all of a ray's samples, and emits nothing. Under
/// `depth_only`, that is the derivative by any of them.
template <class Real>
DVR_INLINE Real d_depth_in_front(Mode mode, const Rgba<Real>& pixel, const Rgba<Real>& d_pixel) {
  const Real d_grey = d_pixel.r + d_pixel.g + d_pixel.b;
  return mode == Mode::xray           ? d_grey
         : mode == Mode::transmission ? -(d_grey * pixel.r)
                                      : d_pixel.a * (Real(1) - pixel.a) - dot_color(d_pixel, pixel);
}

/// Replays the blending from the front, as in Vicini, Speierer and Jakob, "Path Replay Backpropagation", 2021. That
/// needs no memory of the samples, and no division by their transparency.
///
/// With g the derivative by the pixel, that by the optical depth of sample i is T_i+1 (g . c_i) - behind, where
/// `behind` is g . (the radiance of the later samples) - g_alpha T_end. It starts from the finished pixel.
template <class Real>
class BlendAdjoint {
 public:
  BlendAdjoint() = default;
  /// No sample's colour exceeds `max_color`.
  DVR_INLINE BlendAdjoint(Optics optics, Mode mode, const Real& step, const Rgba<Real>& pixel,
                          const Rgba<Real>& d_pixel, float max_color)
      : transmittance_(optics, mode, step), optics_(optics), d_pixel_(d_pixel) {
    const Real through = d_pixel.a * (Real(1) - pixel.a);
    behind_ = -d_depth_in_front(mode, pixel, d_pixel);
    // Each of the two colour terms above is at most (|g_r| + |g_g| + |g_b|) max_color.
    const Real red = abs(d_pixel.r), green = abs(d_pixel.g), blue = abs(d_pixel.b);
    const Real gain = amplification(pixel), colors = (red + green + blue) * Real(2 * max_color) * gain;
    sensitivity_ = {max(max(red, green), blue) * gain,
                    colors + abs(optics == Optics::alpha ? d_pixel.a * gain : through)};
    if (optics == Optics::depth_only) sensitivity_ = {Real(0), abs(behind_)};
  }

  /// For the derivative of the optical depth itself.
  DVR_INLINE BlendAdjoint(Mode mode, const Real& step)
      : transmittance_(Optics::depth_only, mode, step),
        optics_(Optics::depth_only),
        d_pixel_(zero_rgba<Real>()),
        behind_(-1),
        sensitivity_{Real(0), Real(1)} {}

  DVR_INLINE const Transmittance<Real>& transmittance() const { return transmittance_; }
  /// Under `depth_only`.
  DVR_INLINE Real d_depth() const { return -behind_; }
  DVR_INLINE const Rgba<Real>& d_pixel() const { return d_pixel_; }
  DVR_INLINE const Sensitivity<Real>& sensitivity() const { return sensitivity_; }

  DVR_INLINE SampleGradient<Real> backward(const Rgba<Real>& color, const Real& coverage) {
    const Real length = coverage * transmittance_.step(), weight = transmittance_.absorb(color.a, coverage);
    if (optics_ == Optics::depth_only) return {{Real(0), Real(0), Real(0), -behind_ * length}, -behind_};
    const Real d_weight = dot_color(d_pixel_, color);
    behind_ = mul_add(-weight, d_weight, behind_);
    Real d_depth = mul_add(transmittance_.value(), d_weight, -behind_);
    if (optics_ == Optics::alpha) {  // the clamp holds back rounding errors that the division blows up
      const Real clear = Real(1) - color.a * length;
      d_depth = select(clear > Real(0), min(max(d_depth / clear, -sensitivity_.depth), sensitivity_.depth), Real(0));
    }
    return {{weight * d_pixel_.r, weight * d_pixel_.g, weight * d_pixel_.b, d_depth * length}, d_depth};
  }

 private:
  Transmittance<Real> transmittance_;
  Optics optics_;
  Rgba<Real> d_pixel_;
  Real behind_;
  Sensitivity<Real> sensitivity_;
};

DVR_KERNELS_END
#endif
