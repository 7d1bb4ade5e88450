#include "capi/arguments.hpp"

#include <array>
#include <bit>

namespace diffdvr::capi {
namespace {

NumberType type_of(const diffdvr_array& array) {
  using enum NumberType;
  constexpr std::array unsigned_types{u8, u16, u32, u64}, signed_types{i8, i16, i32, i64};
  const unsigned bits = array.type_bits;
  if (array.type_lanes == 1 && std::has_single_bit(bits) && bits >= 8 && bits <= 64) {
    const int place = std::countr_zero(bits / 8);
    if (array.type_code == DIFFDVR_UINT || array.type_code == DIFFDVR_BOOL) return unsigned_types.at(place);
    if (array.type_code == DIFFDVR_INT) return signed_types.at(place);
    if (array.type_code == DIFFDVR_FLOAT && bits > 8) return bits == 16 ? f16 : bits == 32 ? f32 : f64;
    if (array.type_code == DIFFDVR_BFLOAT && bits == 16) return bf16;
  }
  throw InputError("found DLPack's type {} of {} bits and {} lanes; expected real numbers, such as float32",
                   array.type_code, bits, array.type_lanes);
}

std::optional<int> gpu_of(const diffdvr_array& array) {
  constexpr int pinned_host = 3, managed = 13;  // DLPack's
  if (array.device_type == DIFFDVR_CPU || array.device_type == pinned_host) return std::nullopt;
  if (array.device_type == DIFFDVR_CUDA || array.device_type == managed) return array.device_id;
  throw InputError("found DLPack's device type {}; expected an array on the host, or on an NVIDIA GPU",
                   array.device_type);
}

Shape shape_of(const diffdvr_array& array) {
  constexpr double max_size = 0x1p56;
  if (array.ndim < 0 || array.ndim > ToFloats::max_axes)
    throw InputError("found {} axes; expected at most {}", array.ndim, ToFloats::max_axes);
  if (array.ndim > 0) pointee(array.shape, "shape", "the length of each axis");
  Shape shape(array.shape, array.shape + array.ndim);
  double size = 1;
  for (const std::int64_t length : shape) {
    size *= static_cast<double>(length);
    if (length < 0 || size > max_size) throw InputError("found an axis of length {}, which no array has", length);
  }
  return shape;
}

}  // namespace

std::string text_of(const char* text, std::string_view name, std::string_view what) {
  return &pointee(text, name, what);
}

std::vector<std::string> texts_of(const char* const* texts, std::size_t count, std::string_view name) {
  if (count > 0) pointee(texts, name, fmt::format("{} texts", count));
  std::vector<std::string> all;
  for (const char* text : std::span(texts, count)) all.push_back(text_of(text, name, "a text in each place"));
  return all;
}

ArrayView array_of(const diffdvr_array* array, std::string_view name) {
  const diffdvr_array& given = pointee(array, name, "an array");
  return within(name, [&] {
    ArrayView view{nullptr, type_of(given), shape_of(given), {}, gpu_of(given)};
    if (given.data != nullptr) view.data = static_cast<std::byte*>(given.data) + given.byte_offset;
    if (given.strides != nullptr) view.strides.assign(given.strides, given.strides + given.ndim);
    if (reinterpret_cast<std::uintptr_t>(view.data) % (given.type_bits / 8) != 0)
      throw InputError("its numbers are not aligned; give a copy of it");
    return view;
  });
}

std::optional<ArrayView> optional_array_of(const diffdvr_array* array, std::string_view name) {
  return array == nullptr ? std::nullopt : std::optional(array_of(array, name));
}

ArrayView host_array_of(const diffdvr_array* array, std::string_view name) {
  ArrayView view = array_of(array, name);
  within(name, [&] { require_on_host(view); });
  if (view.data == nullptr && view.size() > 0) throw InputError("{}: its data is NULL; expected its numbers", name);
  return view;
}

ArrayViews arrays_of(const diffdvr_named_array* arrays, std::size_t count, std::string_view name) {
  if (count > 0) pointee(arrays, name, fmt::format("{} named arrays", count));
  ArrayViews all;
  for (const diffdvr_named_array& each : std::span(arrays, count)) {
    const std::string own_name = text_of(each.name, name, "a parameter's name in each");
    if (!all.emplace(own_name, array_of(&each.array, own_name)).second)
      throw InputError("{}: {} is there twice; keep one", name, own_name);
  }
  return all;
}

Call call_of(const diffdvr_call& call) {
  Call checked{.parameters = arrays_of(call.parameters, call.parameter_count, "parameters"),
               .stream = call.stream,
               .waits = call.waits != 0};
  if (call.view_count > 0) pointee(call.views, "views", fmt::format("{} numbers", call.view_count));
  if (call.views != nullptr) checked.views.emplace(call.views, call.views + call.view_count);
  return checked;
}

}  // namespace diffdvr::capi

diffdvr_array diffdvr_floats(float* data, int32_t ndim, int64_t* shape) {
  return {data, DIFFDVR_CPU, 0, ndim, DIFFDVR_FLOAT, 32, 1, shape, nullptr, 0};
}
