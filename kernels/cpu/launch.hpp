// The CPU's kernels for a grid. Each does one tile on the calling thread, with the CPU's best instruction set.
#pragma once

#include "kernels/fields/grid_view.hpp"
#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/tile.hpp"

namespace diffdvr::cpu {

/// "AVX2", say.
const char* instruction_set();

void run(const RenderJob<float>& job, const GridView& grid, const Tile& tile);
void run(const RenderJob<Seeded>& job, const GridView& grid, const Tile& tile);
void run(const HeldRenderJob& job, const GridView& grid, const Tile& tile);
void run(const RayAdjointJob& job, const GridView& grid, const Tile& tile);
void run(const TransferAdjointJob& job, const GridView& grid, const Tile& tile);
void run(const FieldAdjointJob& job, const GridView& grid, const Tile& tile);

/// For a job with room for weighted rays, in place of that: first each tile's rays, and then each block of cells, for
/// up to `WeightedRays::max_views` views.
void weigh_rays(const FieldAdjointJob& job, const GridView& grid, const Tile& tile);
void back_project(const FieldAdjointJob& job, const GridView& grid, int block, int first_view);

}  // namespace diffdvr::cpu
