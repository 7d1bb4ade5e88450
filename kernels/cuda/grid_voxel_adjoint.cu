// The derivative by a grid's voxels.
#include "kernels/cuda/grid_variants.cuh"
#include "kernels/cuda/launch.hpp"
#include "kernels/fields/voxel_window.hpp"

namespace diffdvr::cuda {
namespace {

/// Left to choose, the compiler gives colours so many registers that only two blocks fit.
template <class Variant>
__global__ void __launch_bounds__(tile_threads, std::is_same_v<Variant, HotColors> ? 3 : 0)
    voxel_kernel(const __grid_constant__ FieldAdjointJob job, const __grid_constant__ GridView grid) {
  using Window = WindowFor<typename Variant::AnyField>;
  if (!is_mine(job.share)) return;
  const auto medium = Variant::medium(job, grid);
  auto replay = replay_of(job, medium, ThreadPixel(job));
  int* counts = shared_memory<int>(Variant::shared_bytes(job.transfer));
  const Sensitivity<float> sensitivity = start_sums(counts, Window::capacity, replay.sensitivity());
  if (sensitivity.color + sensitivity.depth == 0) return;
  Window window(job, this_tile(job), sensitivity, counts);
  for (int slab = 0; slab < window.slab_count(); ++slab) {
    window.move_to(slab);
    if (!__syncthreads_or(replay_slab(replay, medium, window))) continue;
    for (int node = threadIdx.x; node < Window::nodes; node += tile_threads) {
      if (window.has_sums(node)) window.flush(node, window.place_of(window.in_grid(node)));
    }
    __syncthreads();
  }
}

struct VoxelAdjointKernel {
  template <class Variant>
  static void launch(const FieldAdjointJob& job, const GridView& grid, cudaStream_t stream) {
    const int sums = WindowFor<typename Variant::AnyField>::capacity * sizeof(int);
    launch_tiles(voxel_kernel<Variant>, Variant::shared_bytes(job.transfer) + sums, job, grid, stream);
  }
};

}  // namespace

void run(const FieldAdjointJob& job, const GridView& grid, cudaStream_t stream) {
  if (job.weighted.starts != nullptr) return back_project(job, grid, stream);
  using Xrays = HotGrid<LayeredTexture, Ramp, depth_only>;
  launch_first<VoxelAdjointKernel>(Variants<Xrays, AnyFunction<LayeredTexture>, HotColors, GeneralGrids>(), job, grid,
                                   stream);
}

}  // namespace diffdvr::cuda
