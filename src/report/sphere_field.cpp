// Successive correction: each pass spreads what the field still misses over a radius, which shrinks from the whole
// sphere to the spacing of the samples. Wide passes fill the holes, and narrow ones add the detail.
#include "report/sphere_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/sphere.hpp"

namespace diffdvr {
namespace {

constexpr int columns = SphereField::columns, rows = SphereField::rows;

/// Samples near each other, as one: this bounds the work of a pass.
struct Cluster {
  Vec3d direction;      ///< summed
  double residual = 0;  ///< summed
  int count = 0;
};

/// One cluster for each patch of about `size` radians a side that holds samples.
std::vector<Cluster> clusters(std::span<const SphereSample> samples, std::span<const Vec3d> directions,
                              const SphereField& field, double size) {
  const int rings = static_cast<int>(std::ceil(std::numbers::pi / size));
  std::vector<int> first_patch(rings + 1);
  for (int ring = 0; ring < rings; ++ring) {
    const double length = 2 * std::numbers::pi * std::sin(std::numbers::pi * (ring + 0.5) / rings);
    first_patch[ring + 1] = first_patch[ring] + static_cast<int>(std::ceil(length / size));
  }
  std::vector<Cluster> found(first_patch.back());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto& [yaw, pitch, value] = samples[i];
    const int ring = std::min(static_cast<int>((90 - pitch) / 180 * rings), rings - 1);
    const int patches = first_patch[ring + 1] - first_patch[ring];
    Cluster& cluster = found[first_patch[ring] + static_cast<int>(yaw / 360 * patches) % patches];
    cluster = {cluster.direction + directions[i], cluster.residual + value - field.at({yaw, pitch}), cluster.count + 1};
  }
  std::erase_if(found, [](const Cluster& cluster) { return cluster.count == 0; });
  return found;
}

/// The weighted mean of the residuals within a chord of `radius`, by the weight (1 - chord² / radius²)³.
class Correction {
 public:
  explicit Correction(double radius) : radius_(radius) {
    for (int column = 0; column < columns; ++column) equator_[column] = vec3<float>(direction_at(column + 0.5, 0));
    for (int row = 0; row < rows; ++row) meridian_[row] = direction_at(0, 89.5 - row);
  }

  void add(const Cluster& cluster) {
    const Vec3d center = unit(cluster.direction);
    const double across = std::hypot(center.x, center.y);
    const double middle_row = 90 - std::atan2(center.z, across) / radians_per_degree;
    const double middle_column = 360 + std::atan2(center.y, center.x) / radians_per_degree;
    const double max_offset = 2 * std::asin(std::min(radius_ / 2, 1.0)) / radians_per_degree;
    const double slope = 2 / (radius_ * radius_);
    const auto residual = static_cast<float>(cluster.residual / cluster.count);
    for (int row = std::max(0, static_cast<int>(middle_row - max_offset)); row < rows && row < middle_row + max_offset;
         ++row) {
      // Along a row, 1 - chord² / radius² = base + swing * cos(difference in yaw).
      const double base = 1 + slope * (center.z * meridian_[row].z - 1), swing = slope * meridian_[row].x;
      if (base + swing * across <= 0) continue;
      const double half = std::acos(std::max(-base / (swing * across + 1e-12), -1.0)) / radians_per_degree;
      const int first = static_cast<int>(middle_column - half);
      const int end = std::min(static_cast<int>(middle_column + half) + 1, first + columns);
      const Vec3<float> pull = vec3<float>(center * swing);
      for (int turned = first; turned < end; ++turned) {
        const int column = turned % columns;
        const float nearness = std::max(static_cast<float>(base) + dot(pull, equator_[column]), 0.0F);
        const float weight = nearness * nearness * nearness;
        weights_.values[row * columns + column] += weight;
        sums_.values[row * columns + column] += weight * residual;
      }
    }
  }

  void apply(SphereField& field) const {
    // Lets the correction fade out toward the rim of a lone sample's radius.
    constexpr float doubt = 0.25F;
    for (std::size_t i = 0; i < field.values.size(); ++i)
      field.values[i] += sums_.values[i] / (weights_.values[i] + doubt);
  }

 private:
  double radius_;
  std::array<Vec3<float>, columns> equator_;
  std::array<Vec3d, rows> meridian_;
  SphereField weights_, sums_;
};

}  // namespace

double SphereField::at(const SpherePoint& point) const {
  const double x = point.yaw + columns - 0.5, y = std::clamp(89.5 - point.pitch, 0.0, rows - 1.0);
  const int column = static_cast<int>(x), row = std::min(static_cast<int>(y), rows - 2);
  const auto along = [&](const float* line) {
    return line[column % columns] * (column + 1 - x) + line[(column + 1) % columns] * (x - column);
  };
  return along(&values[row * columns]) * (row + 1 - y) + along(&values[(row + 1) * columns]) * (y - row);
}

SphereField fit_field(std::span<const SphereSample> samples) {
  constexpr double min_radius = 2 * radians_per_degree;
  std::vector<Vec3d> directions(samples.size());
  double mean = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    directions[i] = direction_at(samples[i].yaw, samples[i].pitch);
    mean += samples[i].value / samples.size();
  }
  SphereField field;
  std::ranges::fill(field.values, static_cast<float>(mean));

  double radius = 2;
  for (int finest_passes = 0; finest_passes < 3;) {
    const std::vector<Cluster> found = clusters(samples, directions, field, radius / 2);
    Correction correction(radius);
    for (const Cluster& cluster : found) correction.add(cluster);
    correction.apply(field);
    const bool mostly_apart = found.size() >= 0.7 * samples.size();
    if (mostly_apart || radius <= min_radius) {
      ++finest_passes;
    } else {
      radius = std::max(radius * 0.6, min_radius);
    }
  }
  return field;
}

}  // namespace diffdvr
