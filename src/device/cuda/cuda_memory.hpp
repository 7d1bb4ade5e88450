// Memory and textures of the current GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "device/device.hpp"

namespace diffdvr::cuda {

/// Throws a MachineError unless `status` is success.
void check(cudaError_t status);

std::size_t free_bytes();
std::shared_ptr<void> allocate(std::size_t bytes);

/// In the fastest layout that the GPU's free memory and the limits of its textures allow. It queues its work on
/// whichever stream `stream` holds at the time.
std::unique_ptr<StoredGrid> store(const GridView& voxels, int gpu_index, const cudaDeviceProp& gpu,
                                  const cudaStream_t& stream);

}  // namespace diffdvr::cuda
