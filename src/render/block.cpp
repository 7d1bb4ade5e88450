#include "render/block.hpp"

#include <functional>
#include <numeric>

namespace diffdvr {

std::int64_t Block::size() const { return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()); }

std::vector<float> Block::floats() const {
  return on_device ? on_device->download() : std::vector<float>(numbers.begin(), numbers.end());
}

std::vector<double> Block::doubles() const {
  if (!on_device) return numbers;
  const std::vector<float> narrow = floats();
  return {narrow.begin(), narrow.end()};
}

Block block_over(Device& device, Shape shape, float* floats, const std::shared_ptr<void>& owner) {
  Block block{std::move(shape)};
  block.on_device = std::make_shared<Buffer<float>>(device, floats, block.size(), owner);
  return block;
}

Block block_on_device(Device& device, Shape shape, std::span<const float> numbers) {
  Block block{.shape = std::move(shape), .on_device = std::make_shared<Buffer<float>>(device)};
  block.on_device->assign(numbers);
  return block;
}

}  // namespace diffdvr
