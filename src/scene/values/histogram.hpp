// The histogram of a volume's densities.
#pragma once

#include <vector>

#include "scene/placed_volume.hpp"

namespace diffdvr {

/// Which of so many nodes a histogram looks at, in rising order.
std::vector<std::int64_t> histogram_nodes(std::int64_t nodes);

/// The share of the voxels in each of `bins` equal parts of densities 0 to 1; the outer bins take what lies beyond.
/// Missing voxels are left out, and a large volume is sampled. A volume of colours has no densities, and gives no bins.
std::vector<double> exact_histogram(const PlacedVolume& volume, int bins);

/// The same for the eye: each level of coarsely rounded data stands for the interval about it, so that bins which
/// hold one level more than their neighbours do not form a comb.
std::vector<double> histogram(const PlacedVolume& volume, int bins);

/// The first bin above the background, by Otsu's rule: the split with the most variance between its two sides.
/// It is 0 if all voxels are alike.
int foreground_start(const std::vector<double>& histogram);

}  // namespace diffdvr
