// The CPU's kernels for a pose. Each works on the calling thread, with the CPU's best instruction set.
#pragma once

#include "kernels/fields/grid_view.hpp"
#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/tile.hpp"
#include "kernels/pose/unpose_job.hpp"

namespace diffdvr::cpu {

void run_posed(const RayTask& task, const GridView& grid, const Tile& tile);
/// Some of the job's points, in its order.
void run(const UnposeJob& job, std::int64_t first, std::int64_t end);

}  // namespace diffdvr::cpu
