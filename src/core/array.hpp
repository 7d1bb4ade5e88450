// Storage for voxels and pixels.
#pragma once

#include <memory>
#include <vector>

namespace diffdvr {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard names it
    using other = UninitializedAllocator<U>;
  };
  UninitializedAllocator() = default;
  template <class U>
  explicit UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

/// A vector for bulk data: `Array<float>(n)` does not spend a pass over memory on zeros.
template <class T>
using Array = std::vector<T, UninitializedAllocator<T>>;

}  // namespace diffdvr
