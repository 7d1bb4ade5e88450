// A network's values on a grid.
#pragma once

#include "neural/model.hpp"
#include "neural/network.hpp"

namespace diffdvr {

/// From one corner of the box to the other.
Lattice nodes_of(const Size3& size);

/// No more than `max_side` along each axis.
Size3 at_most(const Size3& size, std::int64_t max_side);

/// Some successive points of a lattice.
struct Stretch {
  Lattice lattice;
  std::int64_t first, count;
};

/// Calls `action(done, count)` for each batch, once the model has its points.
void each_batch(Model& model, const Stretch& points, const std::function<void(std::int64_t, std::int64_t)>& action);

/// Fills `values`, which is [point, output] on the device, with offset + scale * output.
void evaluate(Model& model, const Stretch& points, float* values, float scale = 1, float offset = 0);

/// The same, to the host.
void fetch(Model& model, const Stretch& points, float* values);

/// The volume as a grid of `size` nodes in the same box, on the CPU. Throws if a value is not finite.
Volume expanded(const NeuralVolume& volume, const Size3& size);

}  // namespace diffdvr
