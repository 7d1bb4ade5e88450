// Launching the tasks of kernels/arrays/bricks.hpp on the GPU.
#pragma once

#include "kernels/cuda/arrays.hpp"

namespace diffdvr {

struct BrickTask;

namespace cuda {

void run_brick_task(const BrickTask& task, const Scratch& scratch, cudaStream_t stream);

}  // namespace cuda
}  // namespace diffdvr
