#pragma once

#include "scene/placed_volume.hpp"

namespace diffdvr {

/// The volume of colour and absorption that `function` gives at each node.
PlacedVolume preshade(const PlacedVolume& densities, const TransferFunction& function);

}  // namespace diffdvr
