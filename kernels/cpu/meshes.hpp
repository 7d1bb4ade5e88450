// The CPU's kernels for triangles. Each works on the calling thread, with the CPU's best instruction set.
#pragma once

#include "kernels/mesh/view.hpp"
#include "kernels/raster/job.hpp"

namespace diffdvr::cpu {

void run(const NearestJob& job, const Tile& tile);
void run(const CrossingsJob& job, const Tile& tile);
void run(const RasterJob<float>& job, const Tile& tile);
void run(const RasterJob<Seeded>& job, const Tile& tile);
void run(const RasterJob<double>& job, const Tile& tile);
/// Some of the job's gradients.
void run(const RasterAdjointJob& job, std::int64_t first, std::int64_t end);

}  // namespace diffdvr::cpu
