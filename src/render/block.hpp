// A named block of numbers that an image depends on, or the derivative by them. render/parameters.hpp lists them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "render/differentiation.hpp"

namespace diffdvr {

using Shape = std::vector<std::int64_t>;

/// The few numbers of a camera or a function lie on the host. Those of a field, or of each pixel, stay on the
/// device; so may a function's texels.
struct Block {
  Shape shape;
  std::vector<double> numbers;
  std::shared_ptr<Buffer<float>> on_device;

  std::int64_t size() const;
  /// How many kinds of number it has: 1 for a grid of densities, and otherwise the length of the last axis.
  int columns() const { return shape.size() == 3 ? 1 : static_cast<int>(shape.back()); }

  /// Its numbers, wherever they lie.
  std::vector<float> floats() const;
  std::vector<double> doubles() const;
};

/// Over floats that are on the device already. It keeps `owner`, which may be null.
Block block_over(Device& device, Shape shape, float* floats, const std::shared_ptr<void>& owner = {});
Block block_on_device(Device& device, Shape shape, std::span<const float> numbers);

using Blocks = std::map<std::string, Block>;

}  // namespace diffdvr
