// Front-to-back compositing of a ray's samples.
#if defined(DIFFDVR_KERNELS_BLEND_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_BLEND_HPP
#undef DIFFDVR_KERNELS_BLEND_HPP
#else
#define DIFFDVR_KERNELS_BLEND_HPP
#endif

#include "kernels/rgba.hpp"

DVR_KERNELS_BEGIN

/// A ray stops once its transmittance is below this.
inline constexpr float least_transmittance = 1e-5F;

/// The light that is left of a ray.
template <class Real>
class Attenuation {
 public:
  DVR_INLINE Attenuation(Blending blending, const Real& step)
      : blending_(blending), step_(step), exponent_per_depth_(step * Real(-log2_e)) {}

  DVR_INLINE const Real& transmittance() const { return transmittance_; }
  DVR_INLINE auto is_lit() const { return transmittance_ >= Real(least_transmittance); }

  /// Passes a sample that stands for `coverage` of a step, and returns its weight in the pixel, T * alpha.
  DVR_INLINE Real absorb(const Real& absorption, const Real& coverage) {
    const Real before = transmittance_;
    if (blending_ == Blending::beer_lambert) {
      // From the summed depth, because a product of factors so close to 1 would gather their rounding errors.
      depth_ = mul_add(absorption, coverage, depth_);
      transmittance_ = pow2(depth_ * exponent_per_depth_);
    } else {
      transmittance_ = before * max(Real(1) - absorption * coverage * step_, Real(0));
    }
    return before - transmittance_;
  }

 private:
  Blending blending_;
  Real step_, exponent_per_depth_;
  Real depth_{0};  ///< the optical depth, divided by the step
  Real transmittance_{1};
};

/// Adds a sample's colour with the weight that `absorb` gave it.
template <class Real>
DVR_INLINE void emit(Rgba<Real>& pixel, const Rgba<Real>& sample, const Real& weight) {
  pixel.r = mul_add(weight, sample.r, pixel.r);
  pixel.g = mul_add(weight, sample.g, pixel.g);
  pixel.b = mul_add(weight, sample.b, pixel.b);
}

DVR_KERNELS_END
#endif
