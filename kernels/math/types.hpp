// The plain types in which the host hands numbers to a kernel. They have no arithmetic of their own.
#pragma once

#include <type_traits>

namespace diffdvr {

/// A number with its derivative along one direction in parameter space.
struct Seeded {
  float value, tangent;
};

template <class Number>
using Unseeded = std::conditional_t<std::is_same_v<Number, Seeded>, float, Number>;

template <class T>
struct Triple {
  T x, y, z;
};

/// A colour with absorption or alpha; also any four numbers that are loaded together. Of two `alignas`, g++ and nvcc
/// keep only the last.
template <class T>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) Rgba {
  T r, g, b, a;
};

static_assert(alignof(Rgba<float>) == 16);

/// One number for the three channels of colour, and one for absorption.
struct PerChannel {
  float color, absorption;
};

/// A copy of just this part of a struct that adds to it.
template <class Base>
Base base_part(const Base& whole) {
  return whole;
}

}  // namespace diffdvr
