// A neural model's kernels on a GPU.
#pragma once

#include "device/cuda/cuda_memory.hpp"
#include "kernels/neural/model_kernels.hpp"

namespace diffdvr::cuda {

/// They work on whichever stream `stream` holds at the time.
std::unique_ptr<ModelKernels> model_kernels(Device& device, const cudaDeviceProp& gpu, const cudaStream_t& stream,
                                            const Architecture& architecture, Precision precision);

}  // namespace diffdvr::cuda
