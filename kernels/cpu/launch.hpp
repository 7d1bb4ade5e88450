// The CPU's kernels. Each does one tile on the calling thread, with the best instruction set that the CPU has.
#pragma once

#include "kernels/job.hpp"
#include "kernels/tile.hpp"

namespace diffdvr::cpu {

/// "AVX2", say.
const char* instruction_set();

void run(const RenderJob<float>& job, const Tile& tile);

}  // namespace diffdvr::cpu
