// The networks that diffdvr chooses itself: a hash grid and a small MLP, sized for a volume.
#pragma once

#include <functional>

#include "neural/network.hpp"

namespace diffdvr {

struct HashGridShape {
  int levels, neurons, hidden_layers;
  std::string output_activation = "None";
};

/// Of those whose finest level matches the volume's longest side, the one with the most weights that `fits`; or the
/// smallest, if none does. It has no weights yet.
Network largest_hash_grid(const Size3& size, const HashGridShape& shape,
                          const std::function<bool(const Network&)>& fits);

}  // namespace diffdvr
