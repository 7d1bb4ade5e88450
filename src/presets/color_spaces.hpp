// Mixing colours as VTK does.
#pragma once

#include <cstdint>

#include "core/geometry.hpp"

namespace diffdvr {

/// The ways in which VTK goes from one colour of a map to the next.
enum class ColorSpace : std::uint8_t { rgb, hsv, wrapped_hsv, lab, diverging, step };

/// The sRGB colour at `fraction` of the way.
Vec3d mix_colors(ColorSpace space, const Vec3d& from, const Vec3d& to, double fraction);

}  // namespace diffdvr
