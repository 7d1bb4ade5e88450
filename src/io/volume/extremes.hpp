// The range of an array's values.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <type_traits>

#include "io/stream/chunks.hpp"

namespace diffdvr {

/// The least and greatest finite value.
template <class T>
struct Extremes {
  T low = std::numeric_limits<T>::max(), high = std::numeric_limits<T>::lowest();
  std::int64_t not_finite = 0;

  bool empty() const { return low > high; }
};

template <std::integral T>
Extremes<T> serial_extremes(std::span<const T> values) {
  Extremes<T> found;
  for (const T value : values) {
    found.low = std::min(found.low, value);
    found.high = std::max(found.high, value);
  }
  return found;
}

/// Compilers vectorize the least of integers but not of floats, so this compares bits.
template <std::floating_point T>
Extremes<T> serial_extremes(std::span<const T> values) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  constexpr Bits magnitude = std::numeric_limits<Bits>::max();
  constexpr Bits greatest = std::bit_cast<Bits>(std::numeric_limits<T>::max());
  // Orders floats as integers, and is its own inverse.
  const auto ordered = [](Bits bits) -> Bits { return bits < 0 ? bits ^ magnitude : bits; };

  Bits low = greatest;
  Bits high = ~greatest;
  std::int64_t not_finite = 0;
  for (const T value : values) {
    const auto bits = std::bit_cast<Bits>(value);
    const Bits left_out = -static_cast<Bits>((bits & magnitude) > greatest);
    const Bits key = ordered(bits) & ~left_out;
    low = std::min<Bits>(low, key | (greatest & left_out));
    high = std::max<Bits>(high, key | (~greatest & left_out));
    not_finite -= left_out;
  }
  return {std::bit_cast<T>(ordered(low)), std::bit_cast<T>(ordered(high)), not_finite};
}

template <class T>
Extremes<T> extremes(std::span<const T> values) {
  Extremes<T> all;
  std::mutex mutex;
  for_each_chunk(values.size(), 1, [&](std::size_t begin, std::size_t end) {
    const Extremes<T> part = serial_extremes(values.subspan(begin, end - begin));
    const std::scoped_lock lock(mutex);
    all = {std::min(all.low, part.low), std::max(all.high, part.high), all.not_finite + part.not_finite};
  });
  // Adding zero turns -0 into 0, so that it does not matter which chunk came first.
  return {static_cast<T>(all.low + 0), static_cast<T>(all.high + 0), all.not_finite};
}

}  // namespace diffdvr
