// Fits a network to a volume's voxels, with weights that end on the levels which its file can store.
#pragma once

#include "optimize/compression/plan.hpp"
#include "optimize/compression/source_voxels.hpp"

namespace diffdvr {

/// `report` is given the number of steps done and the last loss, every few steps. It may throw.
Network fit_voxels(Device& device, const SourceVoxels& source, const CompressionPlan& plan,
                   const std::function<void(int, double)>& report);

}  // namespace diffdvr
