// A sample of a volume's values, for choices that need not look at all.
#pragma once

#include <vector>

#include "scene/scene.hpp"

namespace diffdvr {

/// A volume's physical values on a coarser grid that reaches from its first node to its last. Of a volume of colours
/// they are the absorptions.
struct ValueSample {
  Size3 size;
  std::array<std::vector<std::int64_t>, 3> nodes;  ///< the volume's own index of each place along each axis
  std::vector<double> values;                      ///< [z, y, x]; NaN where there is no measurement

  /// The place along each axis of `values[index]`.
  Size3 place(std::int64_t index) const { return {index % size.x, index / size.x % size.y, index / size.x / size.y}; }
  /// The values that are numbers, in rising order.
  std::vector<double> sorted() const;
  /// The values on the box's faces, without their places.
  ValueSample faces() const;
};

/// Samples this fine show a volume's histogram and outline well enough.
inline constexpr int profile_side = 128;

/// Those that a sample takes along a side.
std::vector<std::int64_t> sample_nodes(std::int64_t side, std::int64_t most);
ValueSample sample_values(const Volume& volume, int max_per_side);
ValueSample sample_values(const PlacedVolume& volume, int max_per_side);

}  // namespace diffdvr
