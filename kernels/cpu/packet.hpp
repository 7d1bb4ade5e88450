// The CPU's lane type: a Highway vector of rays, with the operations of kernels/math/lanes.hpp.
#if defined(DIFFDVR_KERNELS_CPU_PACKET_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_PACKET_HPP
#undef DIFFDVR_KERNELS_CPU_PACKET_HPP
#else
#define DIFFDVR_KERNELS_CPU_PACKET_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstdint>

#include "kernels/math/lanes.hpp"

DVR_KERNELS_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
inline constexpr int lane_count = static_cast<int>(hn::MaxLanes(FloatTag()));

/// One value for each lane, in memory.
template <class T>
struct alignas(64) PerLane {
  T at[lane_count];
};

// From version 12 on, g++ keeps a `const` struct in memory and copies it there, unless it has a `mutable` member.

struct Masks {
  mutable hn::Mask<FloatTag> raw;
};

struct Ints {
  mutable hn::Vec<IntTag> raw;
};

struct Floats {
  mutable hn::Vec<FloatTag> raw;

  Floats() = default;
  DVR_INLINE Floats(hn::Vec<FloatTag> vector) : raw(vector) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  DVR_INLINE explicit Floats(T each) : raw(hn::Set(FloatTag(), static_cast<float>(each))) {}
  DVR_INLINE explicit Floats(const PerLane<float>& lanes) : raw(hn::Load(FloatTag(), lanes.at)) {}
};

DVR_INLINE PerLane<float> per_lane(Floats x) {
  PerLane<float> lanes;
  hn::Store(x.raw, FloatTag(), lanes.at);
  return lanes;
}

DVR_INLINE PerLane<std::int32_t> per_lane(Ints x) {
  PerLane<std::int32_t> lanes;
  hn::Store(x.raw, IntTag(), lanes.at);
  return lanes;
}

// Loading a lane from memory is quicker than taking it out of its register, which a compiler would rather do.

template <class T>
DVR_INLINE T read(const PerLane<T>& lanes, int lane) {
  return static_cast<const volatile T&>(lanes.at[lane]);
}

template <class T>
DVR_INLINE void keep_in_memory([[maybe_unused]] T& lanes) {
#ifdef __GNUC__
  asm("" : "+m"(lanes));
#endif
}

DVR_INLINE Ints counting_from(int first) { return {hn::Iota(IntTag(), first)}; }

DVR_INLINE Floats operator+(Floats a, Floats b) { return hn::Add(a.raw, b.raw); }
DVR_INLINE Floats operator-(Floats a, Floats b) { return hn::Sub(a.raw, b.raw); }
DVR_INLINE Floats operator*(Floats a, Floats b) { return hn::Mul(a.raw, b.raw); }
DVR_INLINE Floats operator/(Floats a, Floats b) { return hn::Div(a.raw, b.raw); }
DVR_INLINE Floats operator-(Floats a) { return hn::Neg(a.raw); }

DVR_INLINE Masks operator<(Floats a, Floats b) { return {hn::Lt(a.raw, b.raw)}; }
DVR_INLINE Masks operator>(Floats a, Floats b) { return {hn::Gt(a.raw, b.raw)}; }
DVR_INLINE Masks operator<=(Floats a, Floats b) { return {hn::Le(a.raw, b.raw)}; }
DVR_INLINE Masks operator>=(Floats a, Floats b) { return {hn::Ge(a.raw, b.raw)}; }

DVR_INLINE Ints operator+(Ints a, Ints b) { return {hn::Add(a.raw, b.raw)}; }
DVR_INLINE Ints operator+(Ints a, int b) { return {hn::Add(a.raw, hn::Set(IntTag(), b))}; }
DVR_INLINE Ints operator*(Ints a, int b) { return {hn::Mul(a.raw, hn::Set(IntTag(), b))}; }

DVR_INLINE bool any(Masks mask) { return !hn::AllFalse(FloatTag(), mask.raw); }
DVR_INLINE Masks both(Masks a, Masks b) { return {hn::And(a.raw, b.raw)}; }
DVR_INLINE Floats select(Masks mask, Floats a, Floats b) { return hn::IfThenElse(mask.raw, a.raw, b.raw); }
DVR_INLINE Ints select(Masks mask, Ints a, Ints b) {
  return {hn::IfThenElse(hn::RebindMask(IntTag(), mask.raw), a.raw, b.raw)};
}

/// A bit for each lane, from the lowest up.
DVR_INLINE unsigned bits_of(Masks mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(FloatTag(), mask.raw, bytes.data());
  return bytes[0] | bytes[1] << 8U;
}

template <class Action, class... Values>
DVR_INLINE void each_lane(Masks mask, Action action, const Values&... values) {
  const auto visit = [&](const auto&... lanes) DVR_INLINE_LAMBDA {
    for (unsigned left = bits_of(mask); left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      action(lanes.at[lane]...);
    }
  };
  visit(per_lane(values)...);
}

DVR_INLINE Floats plain(Floats x) { return x; }
DVR_INLINE Floats with_value(Floats /*x*/, Floats value) { return value; }

#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
DVR_INLINE Floats min(Floats a, Floats b) { return hn::Min(a.raw, b.raw); }
DVR_INLINE Floats max(Floats a, Floats b) { return hn::Max(a.raw, b.raw); }
#else  // where the instructions treat NaN otherwise
DVR_INLINE Floats min(Floats a, Floats b) { return select(a < b, a, b); }
DVR_INLINE Floats max(Floats a, Floats b) { return select(a > b, a, b); }
#endif

DVR_INLINE Floats saturate(Floats x) { return min(max(x, Floats(0)), Floats(1)); }
DVR_INLINE Floats mul_add(Floats a, Floats b, Floats c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
DVR_INLINE Floats abs(Floats x) { return hn::Abs(x.raw); }
DVR_INLINE Floats floor(Floats x) { return hn::Floor(x.raw); }
DVR_INLINE Floats sqrt(Floats x) { return hn::Sqrt(x.raw); }

DVR_INLINE Ints to_index(Floats x) { return {hn::ConvertTo(IntTag(), x.raw)}; }
DVR_INLINE Floats to_floats(Ints x) { return hn::ConvertTo(FloatTag(), x.raw); }

/// `x` - `shift`, where the last place of both is 1. That spares a conversion, which takes care of overflow.
DVR_INLINE Ints units_above(Floats x, float shift) {
  return Ints{hn::BitCast(IntTag(), x.raw)} + -std::bit_cast<int>(shift);
}

/// Adding this rounds a number below 2^22, and leaves the integer in the low bits.
inline constexpr float rounding_shift = 0x1.8p23F;

DVR_INLINE Ints rounded(Floats a, Floats b) {
  return units_above(mul_add(a, b, Floats(rounding_shift)), rounding_shift);
}

/// Of a whole number in [0, 2^23).
DVR_INLINE Ints whole_index(Floats x) { return units_above(x + Floats(0x1p23F), 0x1p23F); }

DVR_INLINE WholePart<Floats, Ints> whole_part(Floats x) {
  const Floats number = floor(x);
  return {number, whole_index(number)};
}

/// Within 3e-7 of 2^x. It stays above 2^-100, so that products with it do not become subnormal, which is slow.
DVR_INLINE Floats pow2(Floats x) {
  const Floats bounded = min(max(x, Floats(-100)), Floats(127));
  const Floats shifted = bounded + Floats(rounding_shift), rest = bounded - (shifted - Floats(rounding_shift));
  // 1 + rest * q(rest), where q interpolates (2^rest - 1) / rest at the Chebyshev nodes of [-1/2, 1/2].
  Floats power = mul_add(Floats(0.00133813025F), rest, Floats(0.00966636852F));
  power = mul_add(power, rest, Floats(0.0555038101F));
  power = mul_add(power, rest, Floats(0.24022349F));
  power = mul_add(power, rest, Floats(std::numbers::ln2));
  power = mul_add(power, rest, Floats(1));
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(IntTag(), shifted.raw));
  return hn::BitCast(FloatTag(), hn::Add(hn::BitCast(IntTag(), power.raw), exponent));
}

DVR_KERNELS_END
#endif
