// Applying the transfer function at the nodes, ahead of the march.
#pragma once

#include "kernels/math/types.hpp"
#include "scene/scene.hpp"

namespace diffdvr {

/// The volume of colour and absorption that `function` gives at each node.
PlacedVolume preshade(const PlacedVolume& densities, const TransferFunction& function);

/// What is really marched through: under `preshade`, the colours with a `preshaded` transfer function.
Scene as_marched(Scene scene);

/// Its values at `count` densities from 0 to 1, which stand for `range`.
std::vector<Rgba<float>> sample_evenly(const TransferFunction& function, const Range& range, int count);

}  // namespace diffdvr
