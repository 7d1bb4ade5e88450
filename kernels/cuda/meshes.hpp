// Launching the tasks that concern triangles, on the GPU.
#pragma once

#include "kernels/cuda/arrays.hpp"

namespace diffdvr {

struct MeshTask;

namespace cuda {

void run_mesh_task(const MeshTask& task, const Scratch& scratch, cudaStream_t stream);

}  // namespace cuda
}  // namespace diffdvr
