// Directions as yaw and pitch, in degrees.
#pragma once

#include <cmath>

#include "core/geometry.hpp"

namespace diffdvr {

struct SpherePoint {
  double yaw = 0, pitch = 0;
};

/// The unit vector, with z up.
inline Vec3d direction_at(double yaw, double pitch) {
  const double across = std::cos(pitch * radians_per_degree);
  return {across * std::cos(yaw * radians_per_degree), across * std::sin(yaw * radians_per_degree),
          std::sin(pitch * radians_per_degree)};
}

/// The same direction, with its yaw in [0, 360) and its pitch in [-90, 90].
inline SpherePoint normalized(SpherePoint point) {
  point.pitch = std::remainder(point.pitch, 360);
  if (std::abs(point.pitch) > 90) point = {point.yaw + 180, std::copysign(180, point.pitch) - point.pitch};
  const double turned = std::fmod(point.yaw, 360), yaw = turned < 0 ? turned + 360 : turned;
  return {yaw < 360 ? yaw : 0, point.pitch};
}

}  // namespace diffdvr
