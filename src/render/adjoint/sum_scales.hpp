// The scales of the integer sums, from bounds on what can be added to them.
//
// Terms are in units of the greatest derivative by a pixel. A ray adds at most gain x its `Sensitivity` to any one sum,
// and the gain depends on what the sum is for. A tile takes its scale from that, with its own rays' sensitivity. The
// batch takes its unit from the same with the greatest sensitivity there can be, times all its rays.
#pragma once

#include "kernels/march/adjoint_job.hpp"
#include "render/transfer/gradient.hpp"

namespace diffdvr {

/// The members of `IntegerSums` that say what a count is worth.
struct SumScales {
  int channels;
  PerChannel unit, gain;

  IntegerSums of(std::int64_t* counts, std::int64_t size) const { return {counts, size, channels, unit, gain}; }
};

struct FieldScales : SumScales {
  float terms_per_sum;  ///< see FieldAdjointJob
};

/// For the slots of a transfer function. No ray is longer than `diameter`, and no sample's weight in a slot exceeds
/// `max_share`.
SumScales table_scales(const AdjointJob& job, const TransferBounds& bounds, double diameter, float max_share);

/// For voxels. `around_node` is the longest line within the eight cells that a node has a say in.
FieldScales color_grid_scales(const AdjointJob& job, double around_node);
FieldScales density_grid_scales(const AdjointJob& job, const TransferBounds& bounds, double around_node);

/// For `DirectSums`, of parameters that have a say in the whole box, with a slope of at most `max_slope`.
FieldScales direct_scales(const AdjointJob& job, const TransferBounds& bounds, double diameter, float max_slope);

}  // namespace diffdvr
