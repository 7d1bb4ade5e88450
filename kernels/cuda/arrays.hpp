// Launching the tasks that work through an array, on the GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

#include "kernels/task.hpp"

namespace diffdvr::cuda {

/// Gives that many doubles on the GPU, for partial sums.
using Scratch = std::function<double*(std::size_t)>;

void run_array_task(const ArrayTask& task, const Scratch& scratch, cudaStream_t stream);

}  // namespace diffdvr::cuda
