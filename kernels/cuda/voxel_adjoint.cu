#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/tile_replay.cuh"
#include "kernels/voxel_window.hpp"

namespace diffdvr::cuda {
namespace {

template <class Variant>
using WindowOf = VoxelWindow<channels_of<decltype(Variant::medium(std::declval<RenderJob<float>>()))>>;

template <class Variant>
__global__ void __launch_bounds__(tile_threads) voxel_kernel(const __grid_constant__ VoxelAdjointJob job) {
  using Window = WindowOf<Variant>;
  if (!is_mine(job.share)) return;
  const auto medium = Variant::medium(job);
  auto replay = replay_of(job, medium, ThreadPixel());
  int* counts = shared_memory<int>(Variant::shared_bytes(job.transfer));
  const Sensitivity<float> most = start_sums(counts, Window::capacity, replay.most());
  if (most.color + most.depth == 0) return;
  Window window(job, this_tile(), most, counts);
  for (int slab = 0; slab < window.slab_count(); ++slab) {
    window.move_to(slab);
    if (!__syncthreads_or(replay_slab(replay, medium, window))) continue;
    for (int node = threadIdx.x; node < Window::nodes; node += tile_threads) {
      if (window.has_sums(node)) window.flush(node, window.place_of(node));
    }
    __syncthreads();
  }
}

}  // namespace

void run(const VoxelAdjointJob& job) {
  const auto launch = [&]<class Variant>(Variant) {
    launch_tiles(voxel_kernel<Variant>, Variant::shared_bytes(job.transfer) + WindowOf<Variant>::capacity * sizeof(int),
                 job);
  };
  if (!with_hot_variant<LayeredGrid, ColorGrid>(job, launch)) with_general_variant(job, launch);
}

}  // namespace diffdvr::cuda
