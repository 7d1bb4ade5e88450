// The derivative by a grid's voxels, block by block.
#include <algorithm>

#include "kernels/cuda/grid_variants.cuh"
#include "kernels/fields/back_projection.hpp"

namespace diffdvr::cuda {
namespace {

constexpr int warp = 32, block_threads = 512;

template <class Variant>
__global__ void __launch_bounds__(tile_threads)
    weigh_kernel(const __grid_constant__ FieldAdjointJob job, const __grid_constant__ GridView grid) {
  const ThreadPixel at(job);
  if (!at.is_inside(job)) return;
  const auto medium = Variant::medium(job, grid);
  const std::int64_t index = at.index(job);
  const WeightedRay<float> ray = weighted_ray(replay_of(job, medium, at), medium, job.pixels[index].a, job.march.mode);
  job.weighted.starts[index] = ray.start;
  job.weighted.strides[index] = ray.stride;
}

/// Of all the block's threads, which all call it.
__device__ __forceinline__ float greatest(float mine) {
  __shared__ float of_warps[block_threads / warp];
  for (int distance = warp / 2; distance > 0; distance /= 2) mine = max(mine, __shfl_xor_sync(~0U, mine, distance));
  __syncthreads();
  if (threadIdx.x % warp == 0) of_warps[threadIdx.x / warp] = mine;
  __syncthreads();
  for (const float each : of_warps) mine = max(mine, each);
  return mine;
}

template <class AnyMedium>
__device__ __forceinline__ BlockSlope slope_in(const FieldAdjointJob& job, const AnyMedium& medium,
                                               const CellBlock& block) {
  float low = 3e38F, high = -3e38F;
  for (int index = threadIdx.x; index < CellBlock::probes; index += block_threads) {
    for (const float value : medium.field.sample(block.probe(static_cast<float>(index), job.march.size)).corners.at) {
      low = min(low, value);
      high = max(high, value);
    }
  }
  return {medium.transfer, job.transfer.kind, -greatest(-low), greatest(high)};
}

/// The warps take 32 pixels each in turn, from one run to the next, as a run may have too few for all.
class WarpTurns {
 public:
  template <class Action>
  __device__ __forceinline__ void each(int first, int end, const Action& action) {
    int index = first + next_;
    for (; index < end; index += block_threads) action(index);
    next_ = (next_ - (end - first + warp - 1) / warp * warp) & (block_threads - 1);
  }

 private:
  int next_ = threadIdx.x;
};

/// A block of threads does one block of cells, for `views` views.
template <class Variant>
__global__ void __launch_bounds__(block_threads, 3)
    block_kernel(const __grid_constant__ FieldAdjointJob job, const __grid_constant__ GridView grid, int views) {
  if (!is_mine(job.share)) return;
  __shared__ BlockShadow shadows[WeightedRays::max_views];
  const auto medium = Variant::medium(job, grid);
  const CellBlock block(job.march.size, blockIdx.x);
  const int first_view = blockIdx.y * views, view_count = ::min(views, job.view_count - first_view);
  if (threadIdx.x < view_count) shadows[threadIdx.x] = block.shadow(job, first_view + threadIdx.x);
  const BlockSlope slope = slope_in(job, medium, block);
  if (slope.is_zero()) return;

  const auto place_of = [&](int view, int index) {
    return (first_view + view) * job.area() + shadows[view].pixel(static_cast<float>(index), job.width);
  };
  WarpTurns turns;
  float weight = 0;
  for (int view = 0; view < view_count; ++view) {
    turns.each(0, shadows[view].count(),
               [&](int index) { weight = max(abs(job.weighted.strides[place_of(view, index)].a), weight); });
  }
  int* counts = shared_memory<int>(0);
  for (int node = threadIdx.x; node < BlockWindow::nodes; node += block_threads) counts[node] = 0;
  weight = greatest(weight);
  if (weight == 0) return;

  const BlockWindow window(job, block, weight, counts);
  const auto take = [&](int view, int first, int end) {
    turns.each(first, end, [&](int index) {
      const std::int64_t place = place_of(view, index);
      window.add_ray(true, WeightedRay<float>{job.weighted.starts[place], job.weighted.strides[place]}, medium, slope);
    });
  };
  const auto flush = [&] {
    __syncthreads();
    for (int node = threadIdx.x; node < BlockWindow::nodes; node += block_threads) {
      if (window.has_sums(node)) window.flush(node, window.place_of(window.in_grid(node)));
    }
    __syncthreads();
  };
  for_each_run(shadows, view_count, take, flush);
}

struct BlockKernel {
  template <class Variant>
  static void launch(const FieldAdjointJob& job, const GridView& grid, cudaStream_t stream) {
    constexpr int enough_blocks = 2048, bytes = BlockWindow::capacity * sizeof(int);
    const int blocks = WeightedRays::block_count(job.march.size);
    const int views = std::clamp(job.view_count / std::max(enough_blocks / blocks, 1), 1, WeightedRays::max_views);
    cudaFuncSetAttribute(block_kernel<Variant>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    block_kernel<Variant>
        <<<dim3(blocks, (job.view_count + views - 1) / views), block_threads, bytes, stream>>>(job, grid, views);
  }
};

}  // namespace

void back_project(const FieldAdjointJob& job, const GridView& grid, cudaStream_t stream) {
  using Any = General<GridField<AnyDensities>, AnyTransfer>;
  launch_tiles(weigh_kernel<Any>, 0, job, grid, stream);
  launch_first<BlockKernel>(Variants<General<GridField<LayeredTexture, true>, AnyTransfer>, Any>(), job, grid, stream);
}

}  // namespace diffdvr::cuda
