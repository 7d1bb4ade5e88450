// The host works out tables and rays in double precision, and narrows them to the numbers that a kernel takes.
#pragma once

#include <array>

#include "kernels/math/dual.hpp"
#include "kernels/math/vec.hpp"

namespace diffdvr {

template <class Number>
Number narrow(double x) {
  if constexpr (std::is_same_v<Number, Seeded>) {
    return {static_cast<float>(x), 0};
  } else {
    return static_cast<Number>(x);
  }
}

template <class Number>
Number narrow(const Dual<double>& x) {
  if constexpr (std::is_same_v<Number, Seeded>) {
    return {static_cast<float>(x.value), static_cast<float>(x.tangent)};
  } else {
    return x;
  }
}

template <class Number, class Real>
Triple<Number> narrow(const Vec3<Real>& v) {
  return {narrow<Number>(v.x), narrow<Number>(v.y), narrow<Number>(v.z)};
}

template <class T, class Other>
Triple<T> as_triple(const Vec3<Other>& v) {
  return {static_cast<T>(v.x), static_cast<T>(v.y), static_cast<T>(v.z)};
}

template <class Number, class Real>
Rgba<Number> narrow(const Rgba<Real>& x) {
  return {narrow<Number>(x.r), narrow<Number>(x.g), narrow<Number>(x.b), narrow<Number>(x.a)};
}

/// The numbers, with derivatives by the one at `index`.
template <std::size_t Size>
std::array<Dual<double>, Size> seeded(const std::array<double, Size>& numbers, std::size_t index) {
  std::array<Dual<double>, Size> duals{};
  for (std::size_t i = 0; i < Size; ++i) duals[i] = {numbers[i], i == index ? 1.0 : 0.0};
  return duals;
}

}  // namespace diffdvr
