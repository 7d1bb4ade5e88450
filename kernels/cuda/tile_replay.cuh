// What the kernels of adjoint mode share.
#pragma once

#include "kernels/cuda/variants.cuh"
#include "kernels/replay.hpp"

namespace diffdvr::cuda {

template <class AnyMedium>
__device__ __forceinline__ Replay<float, AnyMedium::is_shaded> replay_of(const AdjointJob& job, const AnyMedium& medium,
                                                                         const ThreadPixel& at) {
  const auto load = [&](const Rgba<float>* images) {
    return at.is_inside(job) ? images[at.index(job)] : Rgba<float>{};
  };
  return {job,
          medium.optics,
          at.view,
          static_cast<float>(at.column),
          static_cast<float>(at.row),
          load(job.pixels),
          load(job.by_pixels)};
}

/// Clears the tile's sums, and finds the greatest sensitivity of its rays. The whole block calls this.
__device__ __forceinline__ Sensitivity<float> start_sums(int* counts, int count, const Sensitivity<float>& mine) {
  __shared__ int color, depth;  // floats that are not negative sort as their bits do
  if (threadIdx.x == 0) color = depth = 0;
  for (int i = threadIdx.x; i < count; i += tile_threads) counts[i] = 0;
  __syncthreads();
  atomicMax(&color, __float_as_int(mine.color));
  atomicMax(&depth, __float_as_int(mine.depth));
  __syncthreads();
  return {__int_as_float(color), __int_as_float(depth)};
}

}  // namespace diffdvr::cuda
