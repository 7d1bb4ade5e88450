// What adjoint mode needs to know of a transfer function.
#pragma once

#include "kernels/adjoint_job.hpp"
#include "render/transfer_table.hpp"

namespace diffdvr {

struct TransferBounds {
  ByChannel value{}, slope{};  ///< the greatest magnitudes; slopes are by the fetched value
  /// As `slope`, but with no rise taken as steeper than over 1/256 of the densities. A near-jump, which few samples
  /// meet, must not set the scale for all.
  ByChannel common_slope{};
};

TransferBounds transfer_bounds(const TransferTable<double>& table);

/// From the sums of the table's slots, [slot, channel], to the derivative by `transfer_parameters(function)`.
std::vector<double> transfer_gradient(const TransferFunction& function, const TransferTable<double>& table,
                                      const ValueMap& map, std::span<const float> slots);

}  // namespace diffdvr
