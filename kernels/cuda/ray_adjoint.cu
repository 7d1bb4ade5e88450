#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/tile_replay.cuh"

namespace diffdvr::cuda {
namespace {

template <class Variant>
__global__ void __launch_bounds__(tile_threads) ray_kernel(const __grid_constant__ RayAdjointJob job) {
  if (!is_mine(job.share)) return;
  const auto medium = Variant::medium(job);
  const ThreadPixel at;
  if (!at.is_inside(job)) return;
  replay_of(job, medium, at).to_ray(medium, job.skip_map, [&](auto... numbers) {
    job.by_rays[at.index(job)] = ByRay{numbers...};
  });
}

}  // namespace

void run(const RayAdjointJob& job) {
  with_variant(job, [&]<class Variant>(Variant) {
    launch_tiles(ray_kernel<Variant>, Variant::shared_bytes(job.transfer), job);
  });
}

}  // namespace diffdvr::cuda
