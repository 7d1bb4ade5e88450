// From a config's `encoding` to the parts of an architecture.
#pragma once

#include "kernels/neural/architecture.hpp"
#include "neural/config/config_section.hpp"

namespace diffdvr {

/// Without a network. Its features are padded to a multiple of `alignment`.
Architecture read_encoding(ConfigSection section, int inputs, int alignment);

}  // namespace diffdvr
