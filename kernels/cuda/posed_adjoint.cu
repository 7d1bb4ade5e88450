// Adjoint mode on a posed grid.
#include "kernels/cuda/posed_variants.cuh"

namespace diffdvr::cuda {
namespace {

/// A thread is a slot of the `PoseSums`.
template <class Variant>
__global__ void __launch_bounds__(tile_threads)
    pose_kernel(const __grid_constant__ RayAdjointJob job, const __grid_constant__ PosedGridView<float> view) {
  const PoseSums& sums = job.pose_sums;
  const std::int64_t slot = std::int64_t{tile_number()} * tile_threads + threadIdx.x;
  replay_ray<Variant>(
      job, view, PoseTerms<float>{view.pose, sums, sums.bones == nullptr ? nullptr : sums.bones + slot, sums.slots});
}

struct PoseAdjointKernel {
  template <class Variant>
  static void launch(const RayAdjointJob& job, const PosedGridView<float>& view, cudaStream_t stream) {
    launch_tiles(pose_kernel<Variant>, 0, job, view, stream);
  }
};

}  // namespace

void run_posed(const RayAdjointJob& job, const GridView& grid, cudaStream_t stream) {
  launch_first<PoseAdjointKernel>(PosedGrids<>(), job, posed_view(job, grid), stream);
}

void run_posed(const TransferAdjointJob& job, const GridView& grid, cudaStream_t stream) {
  launch_transfer_adjoint(PosedDensities<>(), job, posed_view(job, grid), stream);
}

void run_posed(const FieldAdjointJob& job, const GridView& grid, cudaStream_t stream) {
  launch_first<FieldAdjointKernel>(PosedGrids<>(), job, posed_view(job, grid), stream);
}

}  // namespace diffdvr::cuda
