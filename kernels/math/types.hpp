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

/// A colour with absorption or alpha; also any four numbers that are loaded together.
template <class T>
struct alignas(16) alignas(T) Rgba {
  T r, g, b, a;
};

/// One number for the three channels of colour, and one for absorption.
struct PerChannel {
  float color, absorption;
};

}  // namespace diffdvr
