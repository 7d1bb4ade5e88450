// Colour maps from 0 to 1 whose perceived lightness rises evenly, so that they also read in grey. Colours are sRGB.
#pragma once

#include "core/geometry.hpp"
#include "core/image.hpp"

namespace diffdvr {

/// Indigo, teal, green, yellow.
Vec3d value_color(double fraction);

/// Black, red, orange, white.
Vec3d heat_color(double fraction);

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
