// NVIDIA's NCCL, which is loaded when ranks first need it.
#pragma once

#include <cuda_runtime_api.h>

#include "device/mpi/rank_link.hpp"

namespace diffdvr::cuda {

/// Null unless every rank has NCCL, and another GPU.
std::unique_ptr<DirectLink> open_nccl(const Communicator& ranks, const cudaDeviceProp& gpu, int gpu_index,
                                      const cudaStream_t& stream);

}  // namespace diffdvr::cuda
