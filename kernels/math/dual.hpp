// Dual numbers: a lane type that carries its derivative along one direction.
#if defined(DIFFDVR_KERNELS_MATH_DUAL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MATH_DUAL_HPP
#undef DIFFDVR_KERNELS_MATH_DUAL_HPP
#else
#define DIFFDVR_KERNELS_MATH_DUAL_HPP
#endif

#include <numbers>
#include <type_traits>

#include "kernels/math/lanes.hpp"

DVR_KERNELS_BEGIN

template <class T>
struct Dual {
  T value, tangent;

  Dual() = default;
  DVR_INLINE Dual(const T& x, const T& derivative) : value(x), tangent(derivative) {}
  DVR_INLINE explicit Dual(const Seeded& x) : value(x.value), tangent(x.tangent) {}
  template <class Constant>
    requires std::is_arithmetic_v<Constant> || std::is_same_v<Constant, T>
  DVR_INLINE explicit Dual(Constant x) : value(static_cast<T>(x)), tangent(0) {}
};

template <class T>
DVR_INLINE T plain(const Dual<T>& x) {
  return x.value;
}

template <class T>
DVR_INLINE Dual<T> with_value(const Dual<T>& x, const T& value) {
  return {value, x.tangent};
}

template <class T>
DVR_INLINE Dual<T> operator+(const Dual<T>& a, const Dual<T>& b) {
  return {a.value + b.value, a.tangent + b.tangent};
}

template <class T>
DVR_INLINE Dual<T> operator-(const Dual<T>& a, const Dual<T>& b) {
  return {a.value - b.value, a.tangent - b.tangent};
}

template <class T>
DVR_INLINE Dual<T> operator-(const Dual<T>& a) {
  return {-a.value, -a.tangent};
}

template <class T>
DVR_INLINE Dual<T> operator*(const Dual<T>& a, const Dual<T>& b) {
  return {a.value * b.value, mul_add(a.value, b.tangent, a.tangent * b.value)};
}

template <class T>
DVR_INLINE Dual<T> operator/(const Dual<T>& a, const Dual<T>& b) {
  const T quotient = a.value / b.value;
  return {quotient, (a.tangent - quotient * b.tangent) * (T(1) / b.value)};
}

template <class T>
DVR_INLINE Dual<T> mul_add(const Dual<T>& a, const Dual<T>& b, const Dual<T>& c) {
  return {mul_add(a.value, b.value, c.value), mul_add(a.value, b.tangent, mul_add(a.tangent, b.value, c.tangent))};
}

template <class T>
DVR_INLINE Dual<T> select(const Mask<T>& mask, const Dual<T>& a, const Dual<T>& b) {
  return {select(mask, a.value, b.value), select(mask, a.tangent, b.tangent)};
}

template <class T>
DVR_INLINE Dual<T> min(const Dual<T>& a, const Dual<T>& b) {
  return select(a.value < b.value, a, b);
}

template <class T>
DVR_INLINE Dual<T> max(const Dual<T>& a, const Dual<T>& b) {
  return select(a.value > b.value, a, b);
}

/// At 0 and at 1 it has the slope of the inside.
template <class T>
DVR_INLINE Dual<T> saturate(const Dual<T>& x) {
  return {saturate(x.value), select(both(x.value >= T(0), x.value <= T(1)), x.tangent, T(0))};
}

template <class T>
DVR_INLINE Dual<T> sqrt(const Dual<T>& x) {
  const T root = sqrt(x.value);
  return {root, x.tangent * (T(0.5F) / root)};
}

template <class T>
DVR_INLINE Dual<T> pow2(const Dual<T>& x) {
  const T power = pow2(x.value);
  return {power, x.tangent * power * T(std::numbers::ln2)};
}

inline Dual<double> sin(const Dual<double>& x) { return {std::sin(x.value), x.tangent * std::cos(x.value)}; }
inline Dual<double> cos(const Dual<double>& x) { return {std::cos(x.value), -x.tangent * std::sin(x.value)}; }

template <class Index>
DVR_INLINE auto load(const Seeded* table, const Index& index) {
  const auto value = load(&table->value, index * 2);
  return Dual<std::remove_const_t<decltype(value)>>(value, load(&table->tangent, index * 2));
}

/// A row of seeded numbers is two rows of floats, which is all that a device needs to know how to load.
template <class Index>
DVR_INLINE auto load(const Rgba<Seeded>* table, const Index& index) {
  const auto* halves = reinterpret_cast<const Rgba<float>*>(table);
  const auto first = load(halves, index * 2), second = load(halves + 1, index * 2);
  using Number = Dual<decltype(first.r)>;
  return Rgba<Number>{{first.r, first.g}, {first.b, first.a}, {second.r, second.g}, {second.b, second.a}};
}

DVR_KERNELS_END
#endif
