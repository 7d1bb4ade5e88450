// Runs the tasks of kernels/task.hpp that work through an array, on the GPU.
#pragma once

#include "kernels/cuda/arrays.hpp"

namespace diffdvr::cuda {

inline constexpr int threads = 256, warp = 32;
inline constexpr std::int64_t chunk = 8 * threads;

inline unsigned blocks_for(std::int64_t count, std::int64_t per_block) { return (count + per_block - 1) / per_block; }

__device__ __forceinline__ double warp_sum(double value) {
  for (int distance = warp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

template <class Task>
__global__ void __launch_bounds__(threads) each_kernel(const __grid_constant__ Task task) {
  const std::int64_t index = static_cast<std::int64_t>(blockIdx.x) * threads + threadIdx.x;
  if (index < task.count()) task(index);
}

/// A block sums one chunk of one group, into partials[group, width, chunk].
template <class Task>
__global__ void __launch_bounds__(threads)
    chunk_kernel(const __grid_constant__ Task task, unsigned chunks, double* partials) {
  const std::int64_t group = blockIdx.x / chunks, first = blockIdx.x % chunks * chunk;
  const std::int64_t end = first + chunk < task.count() ? first + chunk : task.count();
  double sums[Task::width] = {};
  for (std::int64_t item = first + threadIdx.x; item < end; item += threads) task.add(group, item, sums);

  __shared__ double of_warps[Task::width][threads / warp];
#pragma unroll
  for (int column = 0; column < Task::width; ++column) {
    const double sum = __any_sync(~0U, sums[column] != 0) ? warp_sum(sums[column]) : 0;
    if (threadIdx.x % warp == 0) of_warps[column][threadIdx.x / warp] = sum;
  }
  __syncthreads();
  if (threadIdx.x >= Task::width) return;
  double total = 0;
  for (const double sum : of_warps[threadIdx.x]) total += sum;
  partials[(group * Task::width + threadIdx.x) * chunks + blockIdx.x % chunks] = total;
}

/// A warp adds up one row of partial sums.
template <class Sum>
__global__ void total_kernel(const double* partials, unsigned chunks, Sum* totals) {
  double sum = 0;
  for (unsigned index = threadIdx.x; index < chunks; index += warp)
    sum += partials[std::size_t{blockIdx.x} * chunks + index];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) totals[blockIdx.x] = sum;
}

template <class Task>
void run_items(const Task& task, const Scratch& scratch, cudaStream_t stream) {
  if constexpr (Summing<Task>) {
    const unsigned chunks = blocks_for(task.count(), chunk), rows = task.groups() * Task::width;
    double* partials = scratch(std::size_t{rows} * chunks);
    chunk_kernel<<<task.groups() * chunks, threads, 0, stream>>>(task, chunks, partials);
    total_kernel<<<rows, warp, 0, stream>>>(partials, chunks, task.sums);
  } else {
    each_kernel<<<blocks_for(task.count(), threads), threads, 0, stream>>>(task);
  }
}

}  // namespace diffdvr::cuda
