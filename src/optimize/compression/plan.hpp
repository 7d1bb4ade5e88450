// What `compress` chooses before it trains: the network, the bits of a weight, and how much of the volume it holds.
#pragma once

#include "device/device.hpp"
#include "neural/config/training_config.hpp"
#include "neural/files/neural_file.hpp"

namespace diffdvr {

struct CompressionRequest {
  double source_bytes, ratio;
  std::optional<Network> network;  ///< without weights; if unset, one is chosen
  TrainingConfig training;
  std::optional<int> iterations;
};

struct CompressionPlan {
  Network network;  ///< with its first weights
  TrainingConfig training;
  Levels levels;
  int iterations;
  std::int64_t batch;
  std::int64_t stride;  ///< of the `VoxelPool`
  bool lacks_memory;    ///< for as many weights as the file could hold
};

/// Throws if no file can be as small. Memory matters only if it is short, and then only its power of two.
CompressionPlan plan_compression(const Volume& header, const CompressionRequest& request, Device& device);

}  // namespace diffdvr
