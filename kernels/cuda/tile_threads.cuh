// A tile as a block of threads.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "kernels/tile.hpp"

namespace diffdvr::cuda {

inline constexpr int tile_threads = Tile::side * Tile::side;

template <class Job>
dim3 tile_blocks(const Job& job) {
  return {static_cast<unsigned>(tiles_along(job.width)), static_cast<unsigned>(tiles_along(job.height)),
          static_cast<unsigned>(job.view_count)};
}

/// This thread's pixel. In Morton order, so that the four threads which share a texture request are 2 x 2 pixels, and
/// a warp is 8 x 4.
struct ThreadPixel {
  int view, column, row;

  __device__ __forceinline__ ThreadPixel()
      : view(blockIdx.z),
        column(blockIdx.x * Tile::side + even_bits(threadIdx.x)),
        row(blockIdx.y * Tile::side + even_bits(threadIdx.x >> 1)) {}

  template <class Job>
  __device__ __forceinline__ bool is_inside(const Job& job) const {
    return column < job.width && row < job.height;
  }
  template <class Job>
  __device__ __forceinline__ std::int64_t index(const Job& job) const {
    return (static_cast<std::int64_t>(view) * job.height + row) * job.width + column;
  }

  __device__ __forceinline__ static int even_bits(unsigned x) {
    return (x & 1) | (x >> 1 & 2) | (x >> 2 & 4) | (x >> 3 & 8);
  }
};

}  // namespace diffdvr::cuda
