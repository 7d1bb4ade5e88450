// tiny-cuda-nn's configs. docs/neural.md lists their keys and limits.
#pragma once

#include "kernels/neural/architecture.hpp"
#include "neural/config/config_section.hpp"

namespace diffdvr {

struct NetworkConfig {
  Architecture architecture;
  std::vector<std::string> warnings;
};

/// A count that is not given comes from the config. The outputs of an encoding alone follow from it.
NetworkConfig read_network_config(const Json& config, std::optional<int> inputs, std::optional<int> outputs);

}  // namespace diffdvr
