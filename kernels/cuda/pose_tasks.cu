// Making a pose's lattice and bins, and the roots of points.
#include "kernels/cuda/items.cuh"
#include "kernels/cuda/posed.hpp"
#include "kernels/pose/task.hpp"

namespace diffdvr::cuda {
namespace {

/// Few, as a block waits for its slowest warp, and some points have far more pieces to try than others.
constexpr int unpose_threads = 64;

__global__ void __launch_bounds__(unpose_threads) unpose_kernel(const __grid_constant__ UnposeJob job) {
  const std::int64_t turn = std::int64_t{blockIdx.x} * unpose_threads + threadIdx.x;
  if (turn >= job.size) return;
  RootList list;
  list_roots(job, vec3<float>(job.points[job.order[turn]]), 0, &list);
  list.write(job, job.order[turn]);
}

}  // namespace

void run_pose_task(const PoseTask& task, const Scratch& scratch, cudaStream_t stream) {
  if (const auto* job = std::get_if<UnposeJob>(&task.any))
    return unpose_kernel<<<blocks_for(job->size, unpose_threads), unpose_threads, 0, stream>>>(*job);
  std::visit([&](const auto& each) { run_items(each, scratch, stream); }, std::get<PoseItems>(task.any));
}

}  // namespace diffdvr::cuda
