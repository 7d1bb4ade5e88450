// From the C interface's pointers and structs to checked values.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "diffdvr.h"
#include "workflows/library/call_plan.hpp"

namespace diffdvr::capi {

/// Throws an error that names the argument if it is null. `what` would do.
template <class T>
T& pointee(T* pointer, std::string_view name, std::string_view what) {
  if (pointer == nullptr) throw InputError("{}: found NULL; expected {}", name, what);
  return *pointer;
}

std::string text_of(const char* text, std::string_view name, std::string_view what);
std::vector<std::string> texts_of(const char* const* texts, std::size_t count, std::string_view name);

/// A copy of a struct that starts with its size. What a caller's older header lacks is zero.
template <class Struct>
Struct sized(const Struct* given, std::string_view name) {
  constexpr std::size_t max_size = 4096;
  const std::size_t size = pointee(given, name, "a struct").size;
  if (size <= sizeof size || size > max_size)
    throw InputError("{}: its size is {}; set that member to the struct's sizeof, {}", name, size, sizeof(Struct));
  Struct copy{};
  std::memcpy(&copy, given, std::min(size, sizeof copy));
  return copy;
}

ArrayView array_of(const diffdvr_array* array, std::string_view name);
/// The same, for one that may be null.
std::optional<ArrayView> optional_array_of(const diffdvr_array* array, std::string_view name);
/// The same, for one whose numbers are read at once.
ArrayView host_array_of(const diffdvr_array* array, std::string_view name);
ArrayViews arrays_of(const diffdvr_named_array* arrays, std::size_t count, std::string_view name);
inline diffdvr_call whole_call(const diffdvr_call* call) {
  return call == nullptr ? diffdvr_call{} : sized(call, "call");
}
Call call_of(const diffdvr_call& call);

}  // namespace diffdvr::capi
