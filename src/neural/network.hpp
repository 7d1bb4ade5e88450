// A network with its weights, and the volume that one stands for.
#pragma once

#include <memory>
#include <string>

#include "io/volume/volume.hpp"
#include "kernels/neural/architecture.hpp"

namespace diffdvr {

/// Its input is a place in a box, from 0 to 1 along x, y and z. It has one output, or four for colour and absorption.
struct Network {
  std::string config;  ///< JSON
  Architecture architecture;
  Array<float> weights;
};

struct NeuralVolume {
  Volume header;  ///< without voxels; the network's outputs are its stored values
  std::shared_ptr<const Network> network;
};

/// Without weights. Throws unless the config is that of a volume.
Network volume_network(const std::string& config, std::vector<std::string>& warnings);

/// Throws unless they are finite, and as many as the network has.
void set_weights(Network& network, Array<float> weights);

}  // namespace diffdvr
