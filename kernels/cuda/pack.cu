#include <cuda_runtime.h>

#include "kernels/cuda/launch.hpp"

namespace diffdvr::cuda {
namespace {

/// A thread a face. The last row and column of nodes start no cell, and stay unwritten.
template <class Voxel, class Face>
__global__ void pack_kernel(const Voxel* voxels, Triple<int> size, cudaSurfaceObject_t surface) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z;
  if (x >= size.x - 1) return;
  const Voxel* first = voxels + (static_cast<std::int64_t>(z) * size.y + y) * size.x + x;
  surf3Dwrite(Face{first[0], first[1], first[size.x], first[size.x + 1]}, surface, x * sizeof(Face), y, z);
}

}  // namespace

void pack_faces(const GridView& voxels, std::uint64_t surface, cudaStream_t stream) {
  constexpr int threads = 128;
  const Triple<int> size = voxels.size;
  const dim3 blocks((size.x + threads - 1) / threads, size.y - 1, size.z);
  if (voxels.layout == GridLayout::u8) {
    pack_kernel<std::uint8_t, uchar4>
        <<<blocks, threads, 0, stream>>>(static_cast<const std::uint8_t*>(voxels.voxels), size, surface);
  } else {
    pack_kernel<std::uint16_t, ushort4>
        <<<blocks, threads, 0, stream>>>(static_cast<const std::uint16_t*>(voxels.voxels), size, surface);
  }
}

cudaError_t load_kernels() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, pack_kernel<std::uint8_t, uchar4>);
  cudaGetLastError();
  return status;
}

}  // namespace diffdvr::cuda
