// Three numbers of any lane type.
#if defined(DIFFDVR_KERNELS_MATH_VEC_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MATH_VEC_HPP
#undef DIFFDVR_KERNELS_MATH_VEC_HPP
#else
#define DIFFDVR_KERNELS_MATH_VEC_HPP
#endif

#include <cmath>
#include <type_traits>

#include "kernels/math/target.hpp"

DVR_KERNELS_BEGIN

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  DVR_INLINE T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  /// By value: a choice among addresses would keep a GPU from holding the three in registers.
  DVR_INLINE T operator[](int axis) const {
    const T first = x, second = y, third = z;
    return axis == 0 ? first : axis == 1 ? second : third;
  }
  DVR_INLINE bool operator==(const Vec3& other) const { return x == other.x && y == other.y && z == other.z; }
};

/// Converts anything with x, y and z.
template <class T, class Other>
DVR_INLINE Vec3<T> vec3(const Other& a) {
  return {T(a.x), T(a.y), T(a.z)};
}

template <class T>
DVR_INLINE Vec3<T> zero_vec3() {
  return {T(0), T(0), T(0)};
}

template <class T>
DVR_INLINE Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
DVR_INLINE Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
DVR_INLINE Vec3<T> operator-(const Vec3<T>& a) {
  return {-a.x, -a.y, -a.z};
}

/// Axis by axis.
template <class T>
DVR_INLINE Vec3<T> operator*(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template <class T>
DVR_INLINE Vec3<T> operator*(const Vec3<T>& a, const std::type_identity_t<T>& factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

template <class T>
DVR_INLINE Vec3<T> operator/(const Vec3<T>& a, const std::type_identity_t<T>& divisor) {
  return {a.x / divisor, a.y / divisor, a.z / divisor};
}

template <class T>
DVR_INLINE T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
DVR_INLINE Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
DVR_INLINE T norm(const Vec3<T>& a) {
  using std::sqrt;
  return sqrt(dot(a, a));
}

template <class T>
DVR_INLINE Vec3<T> unit(const Vec3<T>& a) {
  return a / norm(a);
}

DVR_KERNELS_END
#endif
