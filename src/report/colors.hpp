// Making the small images that plots embed.
#pragma once

#include "core/color_maps.hpp"
#include "core/image.hpp"

namespace diffdvr {

/// An opaque image with `color(column, row)` in each pixel.
template <class Color>
Image painted(int width, int height, const Color& color) {
  Image image(width, height);
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const Vec3d rgb = color(column, row);
      float* pixel = image.at(column, row);
      for (int channel = 0; channel < 3; ++channel) pixel[channel] = static_cast<float>(rgb[channel]);
      pixel[3] = 1;
    }
  }
  return image;
}

}  // namespace diffdvr
