// The CPU's kernels. Each does one tile on the calling thread, with the best instruction set that the CPU has.
#pragma once

#include "kernels/adjoint_job.hpp"
#include "kernels/tile.hpp"

namespace diffdvr::cpu {

/// "AVX2", say.
const char* instruction_set();

void run(const RenderJob<float>& job, const Tile& tile);
void run(const RenderJob<Seeded>& job, const Tile& tile);
void run(const HeldRenderJob& job, const Tile& tile);
void run(const RayAdjointJob& job, const Tile& tile);
void run(const TransferAdjointJob& job, const Tile& tile);
void run(const VoxelAdjointJob& job, const Tile& tile);

}  // namespace diffdvr::cpu
