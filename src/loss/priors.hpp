// The objective's terms that ask neighbours in an unknown to be alike: the voxels of a grid, and the colours and
// absorptions of a transfer function's entries.
#pragma once

#include <span>

#include "loss/loss.hpp"

namespace diffdvr {

/// For numbers in this shape: [entry, column], or [z, y, x] with or without a channel.
Prior prior_over(const Objective& weights, const Shape& shape);

/// The priors of a block on the host, or 0 if it has no neighbours. Adds their derivative to `gradient`, if one is
/// given.
double add_prior(const Objective& weights, const std::string& name, const Block& values,
                 std::span<double> gradient = {});

struct TotalGradient {
  double loss;
  Blocks blocks;
};

/// The whole objective. A block's priors count if the derivative is taken by it.
TotalGradient total_gradient(Loss& loss, ViewSpan views, const Wrt& wrt,
                             Differentiation mode = Differentiation::adjoint, const Blocks& parameters = {});

}  // namespace diffdvr
