// Launching the kernels that concern a pose, on the GPU.
#pragma once

#include "kernels/cuda/arrays.hpp"
#include "kernels/fields/grid_view.hpp"

namespace diffdvr {

struct PoseTask;

namespace cuda {

void run_pose_task(const PoseTask& task, const Scratch& scratch, cudaStream_t stream);

void run_posed(const RenderJob<float>& job, const GridView& grid, cudaStream_t stream);
void run_posed(const RenderJob<Seeded>& job, const GridView& grid, cudaStream_t stream);
void run_posed(const HeldRenderJob& job, const GridView& grid, cudaStream_t stream);
void run_posed(const RayAdjointJob& job, const GridView& grid, cudaStream_t stream);
void run_posed(const TransferAdjointJob& job, const GridView& grid, cudaStream_t stream);
void run_posed(const FieldAdjointJob& job, const GridView& grid, cudaStream_t stream);

}  // namespace cuda
}  // namespace diffdvr
