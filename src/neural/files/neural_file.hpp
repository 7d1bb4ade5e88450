// A neural volume's .safetensors file. docs/neural.md describes the format.
#pragma once

#include <optional>

#include "io/volume/volume_file.hpp"
#include "neural/files/safetensors.hpp"
#include "neural/network.hpp"

namespace diffdvr {

/// The values that a table's weight can have: the 2^bits odd multiples of half a step that are nearest to 0.
struct Levels {
  static constexpr int min_bits = 2, max_bits = 16;

  int bits;
  float step;

  float limit() const { return (static_cast<float>(1 << bits) - 1) / 2 * step; }
};

bool is_neural_volume(const Safetensors& file);
NeuralVolume neural_volume_of(const Safetensors& file);

/// Every error names the file.
NeuralVolume read_neural_volume(const VolumeFile& file);

/// With `levels`, the matrices are rounded to halves and the tables to those. Without, all weights stay floats.
std::string encode_neural_volume(const NeuralVolume& volume, const std::optional<Levels>& levels = {});

/// No fewer than `encode_neural_volume` gives with levels of so many bits. The network needs no weights.
std::int64_t encoded_bytes(const Volume& header, const Network& network, int bits);

}  // namespace diffdvr
