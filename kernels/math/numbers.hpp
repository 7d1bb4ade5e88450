// Between the numbers that arrays hold and those that one thread computes with.
#pragma once

#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/math/vec.hpp"

namespace diffdvr {

template <class Number>
using RealOf = std::conditional_t<std::is_same_v<Number, Seeded>, Dual<float>, Number>;

template <std::floating_point T>
DVR_INLINE T as_number(T x) {
  return x;
}

DVR_INLINE Seeded as_number(const Dual<float>& x) { return {x.value, x.tangent}; }

template <class Real>
DVR_INLINE auto as_numbers(const Vec3<Real>& v) {
  return Triple<decltype(as_number(v.x))>{as_number(v.x), as_number(v.y), as_number(v.z)};
}

}  // namespace diffdvr
