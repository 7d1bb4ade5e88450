// A run of a volume's planes along z.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace diffdvr {

/// From `first` up to but not including `end`; by default, all.
struct Planes {
  std::int64_t first = 0, end = std::numeric_limits<std::int64_t>::max();

  std::int64_t count() const { return end - first; }
  bool has(std::int64_t plane) const { return plane >= first && plane < end; }
  /// Those that are also the other's.
  Planes within(const Planes& other) const {
    const std::int64_t start = std::max(first, other.first);
    return {start, std::max(start, std::min(end, other.end))};
  }
};

}  // namespace diffdvr
