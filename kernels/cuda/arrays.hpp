// Launching the tasks that work through an array, on the GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

#include "kernels/task.hpp"

namespace diffdvr::cuda {

/// Queues the task. `scratch(n)` gives n doubles on the GPU, for partial sums.
void run_array_task(const ArrayTask& task, const std::function<double*(std::size_t)>& scratch, cudaStream_t stream);

}  // namespace diffdvr::cuda
