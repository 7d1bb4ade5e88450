#include "workflows/library/array_view.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "device/cpu_device.hpp"
#include "io/volume/reading/reading.hpp"

namespace diffdvr {
namespace {

Shape c_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

}  // namespace

bool ArrayView::is_in_c_order() const {
  const Shape plain_strides = c_strides(shape);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (shape[axis] != 1 && strides[axis] != plain_strides[axis]) return false;
  }
  return true;
}

ToFloats ArrayView::conversion(float* result) const {
  ToFloats task{
      .source = data, .type = type, .axes = 1, .shape = {size()}, .strides = {1}, .size = size(), .floats = result};
  if (is_in_c_order()) return task;
  task.axes = static_cast<int>(shape.size());
  std::ranges::copy(shape, std::begin(task.shape));
  std::ranges::copy(strides, std::begin(task.strides));
  return task;
}

Array<float> ArrayView::host_floats() const {
  require_memory(4.0 * static_cast<double>(size()), "the array in floats", "give a smaller one");
  Array<float> result(size());
  open_cpu()->run(conversion(result.data()));
  return result;
}

void require_on_host(const ArrayView& array) {
  if (array.gpu) throw InputError("it lies on cuda:{}; expected an array on the host", *array.gpu);
}

std::pair<Size3, int> grid_of(const Shape& shape) {
  const bool is_grid = shape.size() == 3 || (shape.size() == 4 && shape[3] == 4);
  if (!is_grid || std::min({shape[0], shape[1], shape[2]}) < 2) {
    throw InputError(
        "found the shape {}; expected [z, y, x] of densities or [z, y, x, 4] of colours, each side 2 or more", shape);
  }
  return {{shape[2], shape[1], shape[0]}, shape.size() == 4 ? 4 : 1};
}

Volume volume_of(const ArrayView& values) {
  require_on_host(values);
  const auto [size, channels] = grid_of(values.shape);
  const bool is_as_in_a_file = values.is_in_c_order() && values.type <= NumberType::f64;
  const VoxelLayout layout{size, channels, is_as_in_a_file ? static_cast<ScalarType>(values.type) : ScalarType::f32,
                           std::endian::native};
  return fill_voxels(layout, [&](std::span<std::byte> bytes) {
    if (is_as_in_a_file) {
      std::memcpy(bytes.data(), values.data, bytes.size());
    } else {
      open_cpu()->run(values.conversion(reinterpret_cast<float*>(bytes.data())));
    }
  });
}

}  // namespace diffdvr
