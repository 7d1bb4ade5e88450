// Colour maps from 0 to 1 whose perceived lightness rises evenly, so that they also read in grey. Colours are sRGB.
#pragma once

#include "core/geometry.hpp"

namespace diffdvr {

/// From Oklab in polar form, with the hue in degrees.
Vec3d oklch_color(double lightness, double chroma, double hue);

/// Indigo, teal, green, yellow.
Vec3d value_color(double fraction);

/// Black, red, orange, white.
Vec3d heat_color(double fraction);

}  // namespace diffdvr
