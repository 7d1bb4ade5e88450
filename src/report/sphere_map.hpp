// Angles are in degrees. Any yaw and pitch will do: they count as the direction that they give.
#pragma once

#include <string>
#include <vector>

#include "core/sphere.hpp"

namespace diffdvr {

struct SphereSample {
  double yaw = 0, pitch = 0, value = 0;
};

struct SphereMarker {
  std::string label;
  double yaw = 0, pitch = 0;
};

struct SphereMap {
  std::string value_title;
  std::vector<SphereSample> samples;  ///< scattered in any way; those that are not finite are left out
  std::vector<SphereMarker> markers;
  std::vector<std::vector<SpherePoint>> paths;  ///< each from its start to its end
};

/// Yaw runs across from 0 to 360, and pitch up from -90 to 90.
std::string to_svg(const SphereMap& map);

}  // namespace diffdvr
