// Blinn-Phong lighting of a sample, on both sides of the surface that the gradient is normal to, and its derivative.
#if defined(DIFFDVR_KERNELS_LAMP_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_LAMP_HPP
#undef DIFFDVR_KERNELS_LAMP_HPP
#else
#define DIFFDVR_KERNELS_LAMP_HPP
#endif

#include "kernels/dual.hpp"
#include "kernels/rgba.hpp"
#include "kernels/vec.hpp"

DVR_KERNELS_BEGIN

template <class Real>
DVR_INLINE Real whole_power(Real base, int exponent) {
  Real power(1);
  for (; exponent > 0; exponent /= 2, base = base * base) {
    if (exponent % 2 == 1) power = power * base;
  }
  return power;
}

/// How one sample is lit.
template <class Real>
struct Lighting {
  Vec3<Real> normal;
  Real per_slope;        ///< 1 / the gradient's length, in units of the slope at which `relief` is a half
  Real relief;           ///< from 0 where the density is even, and nothing is shaded, to 1 at a sharp surface
  Real facing, mirror;   ///< the normal's cosines with the light and with the half-way vector
  Real lobe;             ///< |mirror| ^ (shininess - 1), with the sign of `mirror`
  Real gain, highlight;  ///< on the colour, and added to it

  DVR_INLINE Rgba<Real> of(const Rgba<Real>& sample) const {
    return {mul_add(gain, sample.r, highlight), mul_add(gain, sample.g, highlight), mul_add(gain, sample.b, highlight),
            sample.a};
  }
};

/// The loss's derivative by what a `Lighting` comes from.
template <class Real>
struct ByLighting {
  Vec3<Real> gradient;   ///< by node index
  Vec3<Real> direction;  ///< of the ray
};

/// The light as one ray sees it.
template <class Real>
class Lamp {
 public:
  Lamp() = default;
  /// `direction` is the ray's, in the world.
  DVR_INLINE Lamp(const ShadingView& shading, const Vec3<Real>& direction)
      : shading_(&shading),
        direction_(unit(direction)),
        light_(vec3<Real>(shading.light) - direction_ * Real(shading.headlight)),
        per_half_way_(per_length(light_ - direction_)),
        half_way_((light_ - direction_) * per_half_way_) {}

  /// `gradient` is by node index.
  DVR_INLINE Lighting<Real> lighting(const Vec3<Real>& gradient) const {
    // Beside a file's fill value, such as 1e37, the square of the length would overflow.
    const auto along = [&](int axis) DVR_INLINE_LAMBDA {
      return max(min(dot(vec3<Real>(shading_->gradient_to_world[axis]), gradient), Real(1e15F)), Real(-1e15F));
    };
    const Vec3<Real> world{along(0), along(1), along(2)};
    Lighting<Real> at;
    at.per_slope = per_length(world);
    at.normal = world * at.per_slope;
    at.relief = Real(1) / mul_add(at.per_slope, at.per_slope, Real(1));
    at.facing = dot(at.normal, light_);
    at.mirror = dot(at.normal, half_way_);
    const Real cosine = max(signed_like(at.mirror, at.mirror), Real(shading_->least_cosine));
    at.lobe = signed_like(whole_power(cosine, shading_->shininess - 1), at.mirror);
    at.gain = mul_add(at.relief, excess(at), Real(1));
    at.highlight = at.relief * Real(shading_->specular) * at.lobe * at.mirror;
    return at;
  }

  /// Given the derivative by `at.of(sample)`.
  DVR_INLINE ByLighting<Real> by_lighting(const Lighting<Real>& at, const Rgba<Real>& sample,
                                          const Rgba<Real>& by_lit) const {
    const Real by_gain = dot_color(by_lit, sample);
    const Real by_shine = (by_lit.r + by_lit.g + by_lit.b) * Real(shading_->specular) * at.lobe;
    const Real by_relief = mul_add(by_gain, excess(at), by_shine * at.mirror);
    const Real by_facing = signed_like(by_gain * at.relief * Real(shading_->diffuse), at.facing);
    const Real by_mirror = by_shine * at.relief * Real(shading_->shininess);

    const Real by_length = by_relief * Real(2) * at.relief * (Real(1) - at.relief);  // by its logarithm
    const Vec3<Real> by_world = (light_ * by_facing + half_way_ * by_mirror +
                                 at.normal * (by_length - by_facing * at.facing - by_mirror * at.mirror)) *
                                at.per_slope;
    const Vec3<Real> by_half_way = (at.normal - half_way_ * at.mirror) * (by_mirror * per_half_way_);
    return {weighted_sum(shading_->gradient_to_world, by_world),
            -(by_half_way + (by_half_way + at.normal * by_facing) * Real(shading_->headlight))};
  }

  /// From the derivative by the ray's direction to that by its stride.
  DVR_INLINE Vec3<Real> by_stride(const Vec3<Real>& by_direction, const Real& step) const {
    const Vec3<Real> across = by_direction - direction_ * dot(direction_, by_direction);
    return weighted_sum(shading_->index_to_world, across / step);
  }

 private:
  DVR_INLINE static Real per_length(const Vec3<Real>& v) { return Real(1) / sqrt(dot(v, v) + Real(1e-12F)); }

  DVR_INLINE static Real signed_like(const Real& x, const Real& other) {
    return select(plain(other) < Plain<Real>(0), -x, x);
  }

  DVR_INLINE static Vec3<Real> weighted_sum(const Triple<float> (&rows)[3], const Vec3<Real>& weights) {
    return vec3<Real>(rows[0]) * weights.x + vec3<Real>(rows[1]) * weights.y + vec3<Real>(rows[2]) * weights.z;
  }

  /// The gain of a sharp surface, less 1.
  DVR_INLINE Real excess(const Lighting<Real>& at) const {
    return mul_add(signed_like(at.facing, at.facing), Real(shading_->diffuse), Real(shading_->ambient - 1));
  }

  const ShadingView* shading_;
  Vec3<Real> direction_, light_;
  Real per_half_way_;
  Vec3<Real> half_way_;
};

/// Stands in for a `Lamp` where nothing is shaded.
struct NoLamp {
  NoLamp() = default;
  template <class Real>
  DVR_INLINE NoLamp(const ShadingView& /*shading*/, const Vec3<Real>& /*direction*/) {}
};

template <class Real, bool Shaded>
using LampIf = std::conditional_t<Shaded, Lamp<Real>, NoLamp>;

DVR_KERNELS_END
#endif
