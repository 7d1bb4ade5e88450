// A smooth map of values that were sampled over the sphere.
#pragma once

#include <span>
#include <vector>

#include "report/sphere_map.hpp"

namespace diffdvr {

/// Values on cells of one degree: yaw from 0 across, pitch from 90 down.
struct SphereField {
  static constexpr int columns = 360, rows = 180;
  std::vector<float> values = std::vector<float>(static_cast<std::size_t>(columns) * rows);

  /// Between the cells' centres, at a normalized point.
  double at(const SpherePoint& point) const;
};

/// A smooth field that passes close to the samples, however unevenly they lie. They are finite and normalized.
SphereField fit_field(std::span<const SphereSample> samples);

}  // namespace diffdvr
