// Blinn-Phong lighting of a sample, on both sides of the surface that the gradient is normal to, and its derivative.
// Blinn, "Models of Light Reflection for Computer Synthesized Pictures", 1977; docs/conventions.md has the formula.
#if defined(DIFFDVR_KERNELS_OPTICS_LIGHT_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_OPTICS_LIGHT_HPP
#undef DIFFDVR_KERNELS_OPTICS_LIGHT_HPP
#else
#define DIFFDVR_KERNELS_OPTICS_LIGHT_HPP
#endif

#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/math/vec.hpp"
#include "kernels/optics/views.hpp"

DVR_KERNELS_BEGIN

template <class Real>
DVR_INLINE Real whole_power(Real base, int exponent) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<Real, float>) {  // within exponent x 2e-7, which is what rounding the base does too
    float logarithm;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(max(base, 1e-30F)));
    return pow2(logarithm * static_cast<float>(exponent));
  }
#endif
  Real power(1);
  for (; exponent > 0; exponent /= 2, base = base * base) {
    if (exponent % 2 == 1) power = power * base;
  }
  return power;
}

/// 1 / sqrt(x) and 1 / x, for an x that is far from 0 and from infinity. A GPU's are within two units in the last
/// place.
template <class Real>
DVR_INLINE Real per_root(const Real& x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<Real, float>) {
    float result;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  }
#endif
  return Real(1) / sqrt(x);
}

template <class Real>
DVR_INLINE Real per(const Real& x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<Real, float>) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  }
#endif
  return Real(1) / x;
}

/// How one sample is lit.
template <class Real>
struct Lighting {
  Vec3<Real> normal;
  Real per_slope;        ///< 1 / the gradient's length, in units of the slope at which `strength` is a half
  Real strength;         ///< from 0 where the density is even, and nothing is shaded, to 1 at a sharp surface
  Real facing, mirror;   ///< the normal's cosines with the light and with the half-way vector
  Real lobe;             ///< |mirror| ^ (shininess - 1), with the sign of `mirror`
  Real gain, highlight;  ///< on the colour, and added to it

  DVR_INLINE Rgba<Real> lit(const Rgba<Real>& color) const {
    return {mul_add(gain, color.r, highlight), mul_add(gain, color.g, highlight), mul_add(gain, color.b, highlight),
            color.a};
  }

  DVR_INLINE Rgba<Real> d_color(const Rgba<Real>& d_lit) const {
    return {d_lit.r * gain, d_lit.g * gain, d_lit.b * gain, d_lit.a};
  }
};

/// The loss's derivative by what a `Lighting` comes from.
template <class Real>
struct LightingGradient {
  Vec3<Real> gradient;
  Vec3<Real> direction;  ///< of the ray
};

template <class Real>
DVR_INLINE Vec3<Real> weighted_sum(const Triple<float> (&rows)[3], const Vec3<Real>& weights) {
  return vec3<Real>(rows[0]) * weights.x + vec3<Real>(rows[1]) * weights.y + vec3<Real>(rows[2]) * weights.z;
}

/// From a gradient by node index; `weighted_sum` takes the derivative back.
template <class Real>
DVR_INLINE Vec3<Real> gradient_in_world(const Triple<float> (&rows)[3], const Vec3<Real>& gradient) {
  // Beside a file's fill value, such as 1e37, the square of the length would overflow.
  const auto along = [&](int axis) DVR_INLINE_LAMBDA {
    return max(min(dot(vec3<Real>(rows[axis]), gradient), Real(1e15F)), Real(-1e15F));
  };
  return {along(0), along(1), along(2)};
}

/// The light as one ray sees it.
template <class Real>
class Light {
 public:
  Light() = default;
  /// `direction` is the ray's, in the world.
  DVR_INLINE Light(const ShadingView& shading, const Vec3<Real>& direction)
      : shading_(&shading),
        direction_(unit(direction)),
        toward_(vec3<Real>(shading.light) - direction_ * Real(shading.headlight)),
        per_half_way_(per_length(toward_ - direction_)),
        half_way_((toward_ - direction_) * per_half_way_) {}

  /// Of the ray, with unit length.
  DVR_INLINE const Vec3<Real>& direction() const { return direction_; }

  /// `gradient` is by node index.
  DVR_INLINE Lighting<Real> lighting(const Vec3<Real>& gradient) const {
    return lighting_in_world(gradient_in_world(shading_->gradient_to_world, gradient));
  }

  DVR_INLINE Lighting<Real> lighting_in_world(const Vec3<Real>& world) const {
    Lighting<Real> at;
    at.per_slope = per_length(world);
    at.normal = world * at.per_slope;
    at.strength = per(mul_add(at.per_slope, at.per_slope, Real(1)));
    at.facing = dot(at.normal, toward_);
    at.mirror = dot(at.normal, half_way_);
    const Real cosine = max(signed_like(at.mirror, at.mirror), Real(shading_->min_cosine));
    at.lobe = signed_like(whole_power(cosine, shading_->shininess - 1), at.mirror);
    at.gain = mul_add(at.strength, excess(at), Real(1));
    at.highlight = at.strength * Real(shading_->specular) * at.lobe * at.mirror;
    return at;
  }

  /// Given the derivative by `at.lit(color)`.
  DVR_INLINE LightingGradient<Real> backward(const Lighting<Real>& at, const Rgba<Real>& color,
                                             const Rgba<Real>& d_lit) const {
    const LightingGradient<Real> d = backward_in_world(at, dot_color(d_lit, color), d_lit.r + d_lit.g + d_lit.b);
    return {weighted_sum(shading_->gradient_to_world, d.gradient), d.direction};
  }

  /// Of `lighting_in_world`.
  DVR_INLINE LightingGradient<Real> backward_in_world(const Lighting<Real>& at, const Real& d_gain,
                                                      const Real& d_highlight) const {
    const Real d_shine = d_highlight * Real(shading_->specular) * at.lobe;
    const Real d_strength = mul_add(d_gain, excess(at), d_shine * at.mirror);
    const Real d_facing = signed_like(d_gain * at.strength * Real(shading_->diffuse), at.facing);
    const Real d_mirror = d_shine * at.strength * Real(shading_->shininess);

    const Real d_length = d_strength * Real(2) * at.strength * (Real(1) - at.strength);  // by its logarithm
    const Vec3<Real> d_world = (toward_ * d_facing + half_way_ * d_mirror +
                                at.normal * (d_length - d_facing * at.facing - d_mirror * at.mirror)) *
                               at.per_slope;
    const Vec3<Real> d_half_way = (at.normal - half_way_ * at.mirror) * (d_mirror * per_half_way_);
    return {d_world, -(d_half_way + (d_half_way + at.normal * d_facing) * Real(shading_->headlight))};
  }

  /// From the derivative by the ray's direction to that by its stride.
  DVR_INLINE Vec3<Real> d_stride(const Vec3<Real>& d_direction, const Real& step) const {
    const Vec3<Real> across = d_direction - direction_ * dot(direction_, d_direction);
    return weighted_sum(shading_->index_to_world, across / step);
  }

 private:
  DVR_INLINE static Real per_length(const Vec3<Real>& v) { return per_root(dot(v, v) + Real(1e-12F)); }

  DVR_INLINE static Real signed_like(const Real& x, const Real& other) {
    return select(plain(other) < Plain<Real>(0), -x, x);
  }

  /// The gain of a sharp surface, less 1.
  DVR_INLINE Real excess(const Lighting<Real>& at) const {
    return mul_add(signed_like(at.facing, at.facing), Real(shading_->diffuse), Real(shading_->ambient - 1));
  }

  const ShadingView* shading_;
  Vec3<Real> direction_, toward_;
  Real per_half_way_;
  Vec3<Real> half_way_;
};

/// Stands in for a `Light` where nothing is shaded.
struct NoLight {
  NoLight() = default;
  template <class Real>
  DVR_INLINE NoLight(const ShadingView& /*shading*/, const Vec3<Real>& /*direction*/) {}
};

template <class Real, bool Shaded>
using LightIf = std::conditional_t<Shaded, Light<Real>, NoLight>;

DVR_KERNELS_END
#endif
