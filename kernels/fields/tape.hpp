// The field that a tape is: see kernels/tape/view.hpp.
#if defined(DIFFDVR_KERNELS_FIELDS_TAPE_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_TAPE_HPP
#undef DIFFDVR_KERNELS_FIELDS_TAPE_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_TAPE_HPP
#endif

#include "kernels/fields/field.hpp"
#include "kernels/tape/view.hpp"

DVR_KERNELS_BEGIN

template <class Real>
using Density = Real;

/// A value of as many successive channels as it has numbers: a `Density`, a `Vec3` or an `Rgba`.
template <class Real, template <class> class Value>
struct TapeSample {
  static constexpr int width = std::is_same_v<Value<Real>, Real> ? 1 : std::is_same_v<Value<Real>, Vec3<Real>> ? 3 : 4;

  const TapeView& tape;
  Index<Real> place;
  Vec3<Real> position;
  int first_channel;
  Value<Real> value;

  DVR_INLINE TapeSample(const TapeView& view, const Index<Real>& on_tape, const Vec3<Real>& at, int channel)
      : tape(view), place(on_tape), position(at), first_channel(channel) {
    if constexpr (width == 1) value = read(0);
    if constexpr (width == 3) value = {read(0), read(1), read(2)};
    if constexpr (width == 4) value = {read(0), read(1), read(2), read(3)};
  }

  DVR_INLINE Vec3<Real> d_position(const Value<Real>& d_value) const {
    Vec3<Real> sum = zero_vec3<Real>();
    DVR_UNROLL
    for (int i = 0; i < width; ++i) sum = sum + slopes(i) * part(d_value, i);
    return sum;
  }

  /// Each sample has a place of its own, so nothing is summed.
  template <class Sums>
  DVR_INLINE void backward(const Mask<Real>& mask, const Value<Real>& d_value, const Sums& /*sums*/) const {
    DVR_UNROLL
    for (int i = 0; i < width; ++i) {
      const auto store = [&](int at, float term) DVR_INLINE_LAMBDA {
        if (at >= TapeView::page) tape.d_values.at(first_channel + i, at) = term;
      };
      each_lane(mask, store, place, part(d_value, i));
    }
  }

 private:
  DVR_INLINE static Real part(const Value<Real>& x, int i) {
    if constexpr (width == 1) return x;
    if constexpr (width == 3) return x[i];
    if constexpr (width == 4) return i == 0 ? x.r : i == 1 ? x.g : i == 2 ? x.b : x.a;
  }

  DVR_INLINE Vec3<Plain<Real>> slopes(int i) const {
    const float* first = &tape.slopes.at(3 * (first_channel + i), 0);
    return {load(first, place), load(first + tape.slopes.length, place), load(first + 2 * tape.slopes.length, place)};
  }

  DVR_INLINE Real read(int i) const {
    const Plain<Real> number = load(&tape.values.at(first_channel + i, 0), place);
    if constexpr (std::is_same_v<Real, Plain<Real>>) {
      return number;
    } else {
      return {number, dot(slopes(i), {position.x.tangent, position.y.tangent, position.z.tangent})};
    }
  }
};

/// For the rays of one tile.
template <template <class> class Value>
struct TapeField {
  const TapeView& tape;
  int first_ray;

  template <class Real>
  DVR_INLINE TapeSample<Real, Value> sample(const RayPoint<Real>& point) const {
    using P = Plain<Real>;
    const P page = floor(point.index * P(1.0F / TapeView::page));
    const auto on_tape = load(tape.pages + first_ray, to_index(page) * tape.rays + to_index(point.pixel));
    return {tape, on_tape * TapeView::page + to_index(point.index - page * P(TapeView::page)), point, 0};
  }

  template <class Real>
    requires std::same_as<Value<Real>, Real>
  DVR_INLINE TapeSample<Real, Vec3> gradient(const TapeSample<Real, Value>& sample) const {
    return {tape, sample.place, sample.position, 1};
  }
};

DVR_KERNELS_END
#endif
