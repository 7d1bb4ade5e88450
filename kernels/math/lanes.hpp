// The operations that the mathematics asks of a lane type, here for float and double.
//
// A lane type holds one number for each ray that is marched together: float on CUDA, a SIMD packet on the CPU
// (kernels/cpu/packet.hpp), and a dual number of either in forward mode. Its comparisons give masks, so code
// that is written over it chooses with `select`, and branches only on `any`.
#if defined(DIFFDVR_KERNELS_MATH_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MATH_LANES_HPP
#undef DIFFDVR_KERNELS_MATH_LANES_HPP
#else
#define DIFFDVR_KERNELS_MATH_LANES_HPP
#endif

#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <utility>

#include "kernels/math/target.hpp"
#include "kernels/math/types.hpp"

DVR_KERNELS_BEGIN

inline constexpr double log2_e = std::numbers::log2e;

DVR_INLINE bool any(bool mask) { return mask; }
DVR_INLINE bool both(bool a, bool b) { return a && b; }
DVR_INLINE int select(bool mask, int a, int b) { return mask ? a : b; }

template <std::floating_point T>
DVR_INLINE T select(bool mask, T a, T b) {
  return mask ? a : b;
}

/// The number without its derivative.
template <std::floating_point T>
DVR_INLINE T plain(T x) {
  return x;
}

/// `x` with another value, and the same derivative.
template <std::floating_point T>
DVR_INLINE T with_value(T /*x*/, T value) {
  return value;
}

template <class Real>
using Plain = decltype(plain(std::declval<Real>()));

/// `b` if `a` is not a number; so is `max`.
template <std::floating_point T>
DVR_INLINE T min(T a, T b) {
#ifdef __CUDA_ARCH__
  return fmin(a, b);
#else
  return a < b ? a : b;
#endif
}

template <std::floating_point T>
DVR_INLINE T max(T a, T b) {
#ifdef __CUDA_ARCH__
  return fmax(a, b);
#else
  return a > b ? a : b;
#endif
}

/// Clamped to [0, 1].
template <std::floating_point T>
DVR_INLINE T saturate(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) return __saturatef(x);
#endif
  return min(max(x, T(0)), T(1));
}

/// a * b + c
template <std::floating_point T>
DVR_INLINE T mul_add(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

using std::abs;
using std::floor;
using std::sqrt;

/// 2^x, exactly 1 at 0.
template <std::floating_point T>
DVR_INLINE T pow2(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    float result;  // exp2f would spend three more instructions on subnormal results
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  }
#endif
  return std::exp2(x);
}

template <std::floating_point T>
DVR_INLINE int to_index(T x) {
  return static_cast<int>(x);
}

template <class Real>
using Index = decltype(to_index(std::declval<Plain<Real>>()));

template <class Real>
using Mask = decltype(std::declval<Plain<Real>>() < std::declval<Plain<Real>>());

template <class Number, class Integer>
struct WholePart {
  Number number;
  Integer index;
};

/// The floor of `x` in [0, 2^23), as a number and as an index.
template <std::floating_point T>
DVR_INLINE WholePart<T, int> whole_part(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    // Adding 2^23 leaves the floor in the low bits, and spares the slow conversion unit.
    const float shifted = __fadd_rd(x, 0x1p23f);
    return {shifted - 0x1p23f, __float_as_int(shifted) - __float_as_int(0x1p23f)};
  }
#endif
  return {static_cast<T>(to_index(x)), to_index(x)};
}

DVR_INLINE int load(const int* table, int index) { return table[index]; }
DVR_INLINE float load(const float* table, int index) { return table[index]; }
DVR_INLINE double load(const double* table, int index) { return table[index]; }
DVR_INLINE float load(const std::uint8_t* table, int index) { return table[index]; }

template <std::floating_point T>
DVR_INLINE Rgba<T> load(const Rgba<T>* table, int index) {
  return table[index];
}

/// Calls `action` with the plain numbers of each lane in which `mask` holds.
template <class Action, class... Values>
DVR_INLINE void each_lane(bool mask, Action action, const Values&... values) {
  if (mask) action(values...);
}

/// 1, 0 or -1.
template <class Real>
DVR_INLINE Real compare(const Real& a, const Real& b) {
  return select(a > b, Real(1), select(a < b, Real(-1), Real(0)));
}

template <class Real>
DVR_INLINE Real mix(const Real& a, const Real& b, const Real& fraction) {
  return mul_add(fraction, b - a, a);
}

DVR_KERNELS_END
#endif
