#pragma once

#include "kernels/job.hpp"
#include "scene/placed_volume.hpp"

namespace diffdvr {

/// The volume of colour and absorption that `function` gives at each node.
PlacedVolume preshade(const PlacedVolume& densities, const TransferFunction& function);

/// Its values at `count` densities from 0 to 1, which stand for `range`.
std::vector<Rgba<float>> sample_evenly(const TransferFunction& function, const Range& range, int count);

}  // namespace diffdvr
