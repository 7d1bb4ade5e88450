// Images as their files store them: counts, not intensities.
#pragma once

#include <cstdint>

#include "core/array.hpp"
#include "core/error.hpp"
#include "io/image/image_file.hpp"
#include "io/volume/volume.hpp"

namespace diffdvr {

struct ImageShape {
  int width = 0, height = 0, channels = 1;
  ScalarType type = ScalarType::f32;

  std::size_t pixel_count() const { return static_cast<std::size_t>(width) * height; }
};

struct Samples {
  ImageShape shape;
  Array<float> values;  ///< [row, column, channel], top row first
};

/// Throws an InputError unless the sides are within the limit for an image.
inline ImageShape checked_shape(std::int64_t width, std::int64_t height, std::int64_t channels, ScalarType type) {
  constexpr std::int64_t longest_side = 32768;
  if (width < 1 || height < 1 || width > longest_side || height > longest_side) {
    throw InputError("it has {} x {} pixels; a side is 1 to {}", width, height, longest_side);
  }
  return {static_cast<int>(width), static_cast<int>(height), static_cast<int>(channels), type};
}

}  // namespace diffdvr
