// Arithmetic on four channels of any lane type.
#if defined(DIFFDVR_KERNELS_MATH_RGBA_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MATH_RGBA_HPP
#undef DIFFDVR_KERNELS_MATH_RGBA_HPP
#else
#define DIFFDVR_KERNELS_MATH_RGBA_HPP
#endif

#include <type_traits>

#include "kernels/math/lanes.hpp"

DVR_KERNELS_BEGIN

template <class T, class Other>
DVR_INLINE Rgba<T> rgba(const Rgba<Other>& x) {
  return {T(x.r), T(x.g), T(x.b), T(x.a)};
}

template <class T>
DVR_INLINE Rgba<T> zero_rgba() {
  return {T(0), T(0), T(0), T(0)};
}

template <class T>
DVR_INLINE Rgba<T> operator+(const Rgba<T>& x, const Rgba<T>& y) {
  return {x.r + y.r, x.g + y.g, x.b + y.b, x.a + y.a};
}

template <class T>
DVR_INLINE Rgba<T> operator-(const Rgba<T>& x, const Rgba<T>& y) {
  return {x.r - y.r, x.g - y.g, x.b - y.b, x.a - y.a};
}

template <class T>
DVR_INLINE Rgba<T> operator*(const Rgba<T>& x, const std::type_identity_t<T>& factor) {
  return {x.r * factor, x.g * factor, x.b * factor, x.a * factor};
}

/// factor * x + y
template <class T>
DVR_INLINE Rgba<T> mul_add(const T& factor, const Rgba<T>& x, const Rgba<T>& y) {
  return {mul_add(factor, x.r, y.r), mul_add(factor, x.g, y.g), mul_add(factor, x.b, y.b), mul_add(factor, x.a, y.a)};
}

template <class T>
DVR_INLINE Rgba<T> mix(const Rgba<T>& x, const Rgba<T>& y, const T& fraction) {
  return mul_add(fraction, y - x, x);
}

template <class T>
DVR_INLINE T dot_color(const Rgba<T>& x, const Rgba<T>& y) {
  return mul_add(x.r, y.r, mul_add(x.g, y.g, x.b * y.b));
}

template <class T>
DVR_INLINE T dot(const Rgba<T>& x, const Rgba<T>& y) {
  return mul_add(x.a, y.a, dot_color(x, y));
}

/// A premultiplied pixel laid over a premultiplied background.
template <class T>
DVR_INLINE Rgba<T> over(const Rgba<T>& pixel, const Rgba<T>& background) {
  return mul_add(T(1) - pixel.a, background, pixel);
}

/// From the derivative by the result of `over` to that by its pixel.
template <class T>
DVR_INLINE Rgba<T> over_backward(const Rgba<T>& d_result, const Rgba<T>& background) {
  return {d_result.r, d_result.g, d_result.b, d_result.a - dot(d_result, background)};
}

DVR_KERNELS_END
#endif
