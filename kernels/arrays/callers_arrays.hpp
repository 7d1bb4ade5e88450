// A caller's arrays, where they lie: any type and strides to floats, and numbers that are not finite.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/arrays/greatest.hpp"

namespace diffdvr {

/// The integers are in the order of `ScalarType`.
enum class NumberType : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, f16, bf16 };

struct ToFloats {
  static constexpr int max_axes = 4;

  const void* source;
  NumberType type;
  int axes;
  std::int64_t shape[max_axes], strides[max_axes];  ///< in numbers
  std::int64_t size;
  float* floats;  ///< in C order

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    std::int64_t place = 0, rest = index;
    for (int axis = axes - 1; axis >= 0; rest /= shape[axis--]) place += rest % shape[axis] * strides[axis];
    floats[index] = at(place);
  }

  template <class T>
  DVR_INLINE T stored(std::int64_t place) const {
    return static_cast<const T*>(source)[place];
  }

  DVR_INLINE float at(std::int64_t place) const {
    switch (type) {
      case NumberType::u8: return stored<std::uint8_t>(place);
      case NumberType::i8: return stored<std::int8_t>(place);
      case NumberType::u16: return stored<std::uint16_t>(place);
      case NumberType::i16: return stored<std::int16_t>(place);
      case NumberType::u32: return static_cast<float>(stored<std::uint32_t>(place));
      case NumberType::i32: return static_cast<float>(stored<std::int32_t>(place));
      case NumberType::u64: return static_cast<float>(stored<std::uint64_t>(place));
      case NumberType::i64: return static_cast<float>(stored<std::int64_t>(place));
      case NumberType::f32: return stored<float>(place);
      case NumberType::f64: return static_cast<float>(stored<double>(place));
      case NumberType::f16: return from_half(stored<std::uint16_t>(place));
      case NumberType::bf16: break;
    }
    return from_bits(std::uint32_t{stored<std::uint16_t>(place)} << 16U);
  }

  DVR_INLINE static float from_bits(std::uint32_t bits) {
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
  }

  /// With its exponent and fraction in a float's places, a half is 2^112 times too small.
  DVR_INLINE static float from_half(std::uint32_t bits) {
    const std::uint32_t moved = (bits & 0x8000U) << 16U | (bits & 0x7fffU) << 13U;
    return (bits & 0x7c00U) == 0x7c00U ? from_bits(moved | 0x7f800000U) : from_bits(moved) * 0x1p112F;
  }
};

struct AddFloats {
  const float* terms;
  std::int64_t size;
  float* sums;

  DVR_INLINE std::int64_t count() const { return size; }
  DVR_INLINE void operator()(std::int64_t index) const { sums[index] += terms[index]; }
};

/// Sets `fault` to 1 if a number is not finite. Later tasks act on it, so the host need not wait to hear of it.
struct FindFault {
  const float* values;
  std::int64_t size;
  float* fault;

  DVR_INLINE std::int64_t count() const { return size; }
  DVR_INLINE void operator()(std::int64_t index) const {
    if (!is_finite(values[index])) raise_to(fault, 1);
  }
};

/// After a fault, makes every pixel NaN.
struct ShowFault {
  static constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

  const float* fault;
  std::int64_t size;
  Rgba<float>* pixels;

  DVR_INLINE std::int64_t count() const { return size; }
  DVR_INLINE void operator()(std::int64_t index) const {
    if (*fault != 0) pixels[index] = {not_a_number, not_a_number, not_a_number, not_a_number};
  }
};

}  // namespace diffdvr
