// Changes that any thread may make to a number that all share.
#pragma once

#include <atomic>

#include "kernels/math/target.hpp"

namespace diffdvr {

/// Raises `greatest` to `magnitude`.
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

/// Returns the count from before.
DVR_INLINE int fetch_add(int* count, int more) {
#ifdef __CUDA_ARCH__
  return atomicAdd(count, more);
#else
  return std::atomic_ref(*count).fetch_add(more, std::memory_order_relaxed);
#endif
}

}  // namespace diffdvr
