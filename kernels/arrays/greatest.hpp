// The greatest magnitude in an array, which sets the scale of integer sums.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

#include "kernels/math/lanes.hpp"

namespace diffdvr {

/// `std::numeric_limits` is for the host alone.
inline constexpr float float_infinity = std::numeric_limits<float>::infinity();

DVR_INLINE bool is_finite(float x) { return abs(x) < float_infinity; }

/// Raises `greatest` to `magnitude`. Any thread may call it.
DVR_INLINE void raise_to(float* greatest, float magnitude) {
#ifdef __CUDA_ARCH__
  if (magnitude > *greatest) atomicMax(reinterpret_cast<int*>(greatest), __float_as_int(magnitude));
#else
  const std::atomic_ref shared(*greatest);
  for (float seen = shared.load(std::memory_order_relaxed); magnitude > seen;) {
    if (shared.compare_exchange_weak(seen, magnitude, std::memory_order_relaxed)) return;
  }
#endif
}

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
