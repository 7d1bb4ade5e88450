#include "workflows/library/staging.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace diffdvr {

void Staging::require_reachable(const ArrayView& array) const {
  const std::optional<int> own = device_.traits().gpu;
  if (!array.gpu || array.gpu == own) return;
  throw InputError(
      R"(it lies on cuda:{0}, and the scene or model on {1}; move it there, or open that with the device "cuda:{0}")",
      *array.gpu, own ? fmt::format("cuda:{}", *own) : "the CPU");
}

void Staging::require_array(std::string_view place, const ArrayView& array, const Shape& shape) const {
  within(place, [&] {
    if (array.shape != shape) throw InputError("found the shape {}; expected {}", array.shape, shape);
    require_reachable(array);
    if (array.data == nullptr && array.size() > 0) throw InputError("its data is NULL; expected its numbers");
  });
}

void Staging::require_result(std::string_view place, const ArrayView& array, const Shape& shape) const {
  require_array(place, array, shape);
  if (array.size() > 0 && !array.is_plain_floats()) throw InputError("{}: a result must be float32, in C order", place);
}

Block Staging::room_for(const std::string& place, const ArrayView& result) {
  return block_over(
      device_, result.shape,
      result.data != nullptr && suits_kernels(result) ? result.floats() : memory(place).resize(result.size()));
}

bool Staging::suits_kernels(const ArrayView& array) const {
  return is_on_device(array) && array.is_plain_floats() &&
         reinterpret_cast<std::uintptr_t>(array.data) % alignof(Rgba<float>) == 0;
}

float* Staging::floats_on_device(const std::string& place, const ArrayView& array) {
  if (suits_kernels(array)) return array.floats();
  Buffer<float>& floats = memory(place);
  if (is_on_device(array)) {
    device_.run(array.conversion(floats.resize(array.size())));
    return floats.data();
  }
  if (array.is_plain_floats()) return floats.assign({array.floats(), static_cast<std::size_t>(array.size())});
  return floats.assign(array.host_floats());
}

Block Staging::on_device(const std::string& place, const ArrayView& array, Rows rows) {
  float* all = floats_on_device(place, array);
  if (rows.empty()) return block_over(device_, array.shape, all);
  const std::int64_t length = array.size() / array.shape[0];
  float* chosen = memory(place + " rows").resize(rows.size() * length);
  for (std::size_t i = 0; i < rows.size(); ++i)
    device_.copy(chosen + i * length, all + rows[i] * length, length * sizeof(float));
  Shape shape = array.shape;
  shape[0] = std::ssize(rows);
  return block_over(device_, shape, chosen);
}

Block Staging::on_host(const std::string& place, const ArrayView& array, Rows rows) {
  std::vector<float> all(array.size());
  if (array.gpu) {
    all = on_device(place, array).floats();
  } else {
    const ToFloats conversion = array.conversion(all.data());
    for (std::int64_t index = 0; index < conversion.count(); ++index) conversion(index);
  }
  if (rows.empty()) return {array.shape, {all.begin(), all.end()}};
  Block block{array.shape};
  block.shape[0] = std::ssize(rows);
  const std::int64_t length = array.size() / array.shape[0];
  for (const std::int64_t row : rows)
    std::copy_n(all.begin() + row * length, length, std::back_inserter(block.numbers));
  return block;
}

Pixels<const float> Staging::pixels(const std::string& place, const ArrayView& images) {
  const auto size = static_cast<std::size_t>(images.size());
  if (!is_on_device(images) && images.is_plain_floats()) return {{images.floats(), size}, false};
  return {{floats_on_device(place, images), size}, true};
}

Pixels<float> Staging::result_pixels(const ArrayView& images) {
  const auto size = static_cast<std::size_t>(images.size());
  if (images.gpu && !suits_kernels(images)) return {{memory("images' result").resize(size), size}, true};
  return {{images.floats(), size}, suits_kernels(images)};
}

void Staging::write(const Pixels<float>& pixels, const ArrayView& result) {
  if (pixels.floats.data() != result.data) device_.copy(result.data, pixels.floats.data(), pixels.floats.size_bytes());
}

void Staging::write(const Block& block, const ArrayView& result, Rows rows) {
  const std::size_t bytes = result.size() * sizeof(float);
  const std::int64_t length = rows.empty() ? 0 : result.size() / result.shape[0];
  if (!block.on_device) {
    std::vector<float> floats = rows.empty() ? block.floats() : std::vector<float>(result.size());
    for (std::int64_t i = 0; i < std::ssize(rows) * length; ++i)
      floats[rows[i / length] * length + i % length] += static_cast<float>(block.numbers[i]);
    if (result.gpu) return device_.upload(result.data, floats.data(), bytes);
    std::ranges::copy(floats, result.floats());
    return;
  }
  const float* floats = block.on_device->data();
  if (!rows.empty()) {
    float* sums = memory("sums of rows").zeros(result.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      device_.run(AddFloats{floats + i * length, length, sums + rows[i] * length});
    floats = sums;
  }
  if (floats == result.data) return;
  if (result.gpu) return device_.copy(result.data, floats, bytes);
  device_.download(result.data, floats, bytes);
}

}  // namespace diffdvr
