// What to tell a user whose GPU cannot be used: CUDA's own error, and a cure that works with the toolkits there are.
// Versions are as CUDA counts them, 12090 for 12.9, and an architecture is 86 for compute capability 8.6.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace diffdvr::cuda {

struct Versions {
  int driver = 0, runtime = 0;
};

std::string version_text(int version);

/// For the error of `cudaGetDeviceCount`.
std::string why_no_gpu(cudaError_t status, Versions versions);

/// For the error of loading a kernel.
std::string why_no_kernels(cudaError_t status, int architecture, Versions versions);

}  // namespace diffdvr::cuda
