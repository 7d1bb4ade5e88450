// The parsers of neural volumes, of weights, and of tiny-cuda-nn's configs.
#pragma once

#include "fuzz/samples.hpp"

namespace diffdvr::test {

Samples neural_volume_samples(const std::filesystem::path& file);
void use_neural_volume(const std::filesystem::path& file);

Samples snapshot_samples(const std::filesystem::path& file);
void use_weights(const std::filesystem::path& file);

Samples network_config_samples(const std::filesystem::path& file);
void use_network_config(const std::filesystem::path& file);

}  // namespace diffdvr::test
