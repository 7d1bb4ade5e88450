// The greatest magnitude in an array, which sets the scale of integer sums.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/math/atomics.hpp"
#include "kernels/math/lanes.hpp"

namespace diffdvr {

/// `std::numeric_limits` is for the host alone.
inline constexpr float float_infinity = std::numeric_limits<float>::infinity();

DVR_INLINE bool is_finite(float x) { return abs(x) < float_infinity; }

/// Of a grid's densities, or of its colours without their absorption.
struct GreatestValue {
  const float* values;
  std::int64_t nodes;
  int channels;
  float* greatest;  ///< zero at first

  DVR_INLINE std::int64_t count() const { return nodes; }

  DVR_INLINE void operator()(std::int64_t node) const {
    const float* first = values + node * channels;
    raise_to(greatest, channels == 1 ? abs(first[0]) : max(abs(first[0]), max(abs(first[1]), abs(first[2]))));
  }
};

}  // namespace diffdvr
