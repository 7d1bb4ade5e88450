// What adjoint mode needs to know of a transfer function.
#pragma once

#include "kernels/march/adjoint_job.hpp"
#include "render/transfer/table.hpp"

namespace diffdvr {

/// In `variation`, no rise in absorption counts for more than `opaque`.
TransferBounds transfer_bounds(const TransferTable<double>& table, float opaque);

/// From the sums of the table's slots, [slot, channel], to the derivative by `transfer_parameters(function)`.
std::vector<double> transfer_gradient(const TransferFunction& function, const TransferTable<double>& table,
                                      const ValueMap& map, std::span<const float> slots);

}  // namespace diffdvr
