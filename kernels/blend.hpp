// Front-to-back compositing of a ray's samples, and its derivative.
#if defined(DIFFDVR_KERNELS_BLEND_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_BLEND_HPP
#undef DIFFDVR_KERNELS_BLEND_HPP
#else
#define DIFFDVR_KERNELS_BLEND_HPP
#endif

#include "kernels/dual.hpp"
#include "kernels/rgba.hpp"

DVR_KERNELS_BEGIN

/// A ray stops once its transmittance is below this, which is at this optical depth.
inline constexpr float least_transmittance = 1e-5F;
inline constexpr double greatest_depth = 11.512925464970229;

/// The light that is left of a ray.
template <class Real>
class Light {
 public:
  Light() = default;
  DVR_INLINE Light(Optics optics, Mode mode, const Real& step)
      : optics_(optics),
        mode_(mode),
        step_(step),
        exponent_per_depth_(step * Real(-log2_e)),
        limit_(mode == Mode::composite ? P(greatest_depth) / plain(step) : P(3e38F)),
        depth_(0),
        transmittance_(1) {}

  DVR_INLINE const Real& step() const { return step_; }
  /// Not kept up under `depth_only`.
  DVR_INLINE const Real& transmittance() const { return transmittance_; }

  DVR_INLINE auto is_lit() const {
    return optics_ == Optics::alpha ? plain(transmittance_) >= P(least_transmittance) : plain(depth_) <= limit_;
  }

  /// Passes a sample that stands for `coverage` of a step, and returns its weight in the pixel, T * alpha.
  DVR_INLINE Real absorb(const Real& absorption, const Real& coverage) {
    const Real before = transmittance_;
    if (optics_ == Optics::alpha) {
      transmittance_ = before * max(Real(1) - absorption * coverage * step_, Real(0));
    } else {
      // From the summed depth, because a product of factors so close to 1 would gather their rounding errors.
      depth_ = mul_add(absorption, coverage, depth_);
      if (optics_ == Optics::beer_lambert) transmittance_ = pow2(depth_ * exponent_per_depth_);
    }
    return before - transmittance_;
  }

  /// The premultiplied pixel, given the sum of the samples' weighted colours.
  DVR_INLINE Rgba<Real> pixel(const Rgba<Real>& emitted) const {
    const Real left = optics_ == Optics::depth_only ? pow2(depth_ * exponent_per_depth_) : transmittance_;
    if (mode_ == Mode::composite) return {emitted.r, emitted.g, emitted.b, Real(1) - left};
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
  Real transmittance_;
};

/// Adds a sample's colour with the weight that `absorb` gave it.
template <class Real>
DVR_INLINE void emit(Rgba<Real>& pixel, const Rgba<Real>& sample, const Real& weight) {
  pixel.r = mul_add(weight, sample.r, pixel.r);
  pixel.g = mul_add(weight, sample.g, pixel.g);
  pixel.b = mul_add(weight, sample.b, pixel.b);
}

/// The most that the loss changes by any one sample of a ray.
template <class Real>
struct Sensitivity {
  Real color;  ///< by a channel of its colour, at a weight of 1
  Real depth;  ///< by its optical depth
};

/// The loss's derivative by one sample.
template <class Real>
struct BySample {
  Rgba<Real> sample;
  Real depth;  ///< by absorption * length
};

/// Replays the blending from the front, which needs no memory of the samples and no division by their transparency.
/// It keeps what the samples still to come, and the light that passes them all, are worth to the loss.
template <class Real>
class BlendAdjoint {
 public:
  BlendAdjoint() = default;
  /// No sample's colour exceeds `brightest`.
  DVR_INLINE BlendAdjoint(Optics optics, Mode mode, const Real& step, const Rgba<Real>& pixel,
                          const Rgba<Real>& by_pixel, float brightest)
      : light_(optics, mode, step), optics_(optics), by_pixel_(by_pixel) {
    const Real by_grey = by_pixel.r + by_pixel.g + by_pixel.b, by_light = by_pixel.a * (Real(1) - pixel.a);
    behind_ = mode == Mode::xray           ? -by_grey
              : mode == Mode::transmission ? by_grey * pixel.r
                                           : dot_color(by_pixel, pixel) - by_light;
    const Real red = abs(by_pixel.r), green = abs(by_pixel.g), blue = abs(by_pixel.b);
    const Real by_colors = (red + green + blue) * Real(2 * brightest);
    most_ = {max(max(red, green), blue), by_colors + abs(optics == Optics::alpha ? by_pixel.a : by_light)};
    if (optics == Optics::depth_only) most_ = {Real(0), abs(behind_)};
  }

  DVR_INLINE const Light<Real>& light() const { return light_; }
  DVR_INLINE const Sensitivity<Real>& most() const { return most_; }

  DVR_INLINE BySample<Real> pass(const Rgba<Real>& sample, const Real& coverage) {
    const Real length = coverage * light_.step(), weight = light_.absorb(sample.a, coverage);
    if (optics_ == Optics::depth_only) return {{Real(0), Real(0), Real(0), -behind_ * length}, -behind_};
    const Real worth = dot_color(by_pixel_, sample);
    behind_ = mul_add(-weight, worth, behind_);
    Real by_depth = mul_add(light_.transmittance(), worth, -behind_);
    if (optics_ == Optics::alpha) {  // the clamp holds back rounding errors that the division blows up
      const Real clear = Real(1) - sample.a * length;
      by_depth = select(clear > Real(0), min(max(by_depth / clear, -most_.depth), most_.depth), Real(0));
    }
    return {{weight * by_pixel_.r, weight * by_pixel_.g, weight * by_pixel_.b, by_depth * length}, by_depth};
  }

 private:
  Light<Real> light_;
  Optics optics_;
  Rgba<Real> by_pixel_;
  Real behind_;
  Sensitivity<Real> most_;
};

DVR_KERNELS_END
#endif
