// The weights that a model starts from: those that tiny-cuda-nn's PyTorch modules have for the same seed.
#pragma once

#include "core/array.hpp"
#include "kernels/neural/architecture.hpp"

namespace diffdvr {

Array<float> initial_weights(const Architecture& architecture, std::uint64_t seed);

}  // namespace diffdvr
