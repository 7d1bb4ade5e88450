// A field: all that the march knows of a volume. It has a value at each point of a box, which spans 0 to size - 1 along
// each axis. The value is a number for the transfer function, or an `Rgba` of colour and absorption.
//
//   field.sample(position)                  a sample, which keeps what its derivatives need
//   sample.value
//   sample.d_position(d_value)              from the loss's derivative by the value to that by the position
//   sample.backward(mask, d_value, sums)    adds the derivative by the field's own parameters to `sums`
//   field.gradient(sample)                  optional, for shading: a sample whose value is the gradient in space
//   sample.coverage                         optional: the share of the sample's step that the field fills. Where
//                                           `sample.is_on_face()`, `sample.face()` is a sample whose value is that
//
// The host asks one more thing, to skip empty space: bounds on the values over a region. See src/render/field.hpp.
#if defined(DIFFDVR_KERNELS_FIELDS_FIELD_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_FIELD_HPP
#undef DIFFDVR_KERNELS_FIELDS_FIELD_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_FIELD_HPP
#endif

#include <concepts>

#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/math/vec.hpp"

DVR_KERNELS_BEGIN

/// A position, and which sample it is. Most fields look at the position alone.
template <class Real>
struct RayPoint : Vec3<Real> {
  Plain<Real> pixel;  ///< in its tile, row by row
  Plain<Real> index;  ///< along that pixel's ray
  /// The position and the stride to the next, for choices that must not change within a finite difference.
  Vec3<Plain<Real>> held, stride;
};

template <class F, class Real>
using SampleOf = decltype(std::declval<const F&>().sample(std::declval<RayPoint<Real>>()));

template <class F, class Real>
concept Field = requires(const SampleOf<F, Real>& sample) {
  { sample.d_position(sample.value) } -> std::same_as<Vec3<Real>>;
};

template <class Sample>
concept HasCoverage = requires(const Sample& sample) { sample.coverage; };

/// `whole` times the sample's own coverage, if it has one.
template <class Real, class Sample>
DVR_INLINE Real covered(const Sample& sample, const Real& whole) {
  if constexpr (HasCoverage<Sample>) {
    return whole * sample.coverage;
  } else {
    return whole;
  }
}

template <class F, class Real>
concept ColorField = Field<F, Real> && std::same_as<decltype(SampleOf<F, Real>::value), Rgba<Real>>;

template <class F, class Real>
concept ShadableField =
    Field<F, Real> && requires(const F& field, const SampleOf<F, Real>& sample) { field.gradient(sample); };

DVR_KERNELS_END
#endif
