// The number types of files.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace diffdvr {

/// How a file stores a number.
enum class ScalarType : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, f32, f64 };

/// Calls `action` with a zero of that type.
template <class Action>
auto with_type(ScalarType type, Action action) {
  switch (type) {
    case ScalarType::u8: return action(std::uint8_t{});
    case ScalarType::i8: return action(std::int8_t{});
    case ScalarType::u16: return action(std::uint16_t{});
    case ScalarType::i16: return action(std::int16_t{});
    case ScalarType::u32: return action(std::uint32_t{});
    case ScalarType::i32: return action(std::int32_t{});
    case ScalarType::u64: return action(std::uint64_t{});
    case ScalarType::i64: return action(std::int64_t{});
    case ScalarType::f32: return action(float{});
    case ScalarType::f64: break;
  }
  return action(double{});
}

/// What a format has for each `ScalarType`, in its order.
template <class T>
using ForEachType = std::array<T, 10>;

template <class T>
constexpr const T& entry_for(ScalarType type, const ForEachType<T>& table) {
  return table.at(static_cast<std::size_t>(type));
}

inline std::string_view scalar_name(ScalarType type) {
  constexpr ForEachType<std::string_view> names{"u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64"};
  return entry_for(type, names);
}

inline std::size_t scalar_bytes(ScalarType type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

}  // namespace diffdvr
