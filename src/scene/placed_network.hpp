// Between a scene's volume and the network that stands for it.
#pragma once

#include "neural/network.hpp"
#include "scene/placed_volume.hpp"

namespace diffdvr {

/// The same box, with this network's outputs as its stored values.
PlacedVolume with_network(PlacedVolume volume, std::shared_ptr<const Network> network);

/// A network's densities, or colours, on a grid of `size` nodes in its box.
PlacedVolume network_as_grid(const PlacedVolume& volume, const Size3& size);

/// As a file would have it, with `index_to_file` as its geometry.
NeuralVolume unplaced_network(const PlacedVolume& volume);

}  // namespace diffdvr
