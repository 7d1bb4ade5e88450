#pragma once

#include <vector>

#include "scene/placed_volume.hpp"

namespace diffdvr {

/// The share of the voxels in each of `bins` equal parts of densities 0 to 1; the outer bins take what lies beyond.
/// A large volume is sampled. A volume of colours has no densities, and gives no bins.
std::vector<double> histogram(const PlacedVolume& volume, int bins);

}  // namespace diffdvr
