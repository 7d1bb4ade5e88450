#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/tile_threads.cuh"
#include "kernels/cuda/variants.cuh"
#include "kernels/mip.hpp"

namespace diffdvr::cuda {
namespace {

template <class T>
__device__ Rgba<T> stored(const Rgba<T>& pixel) {
  return pixel;
}

__device__ Rgba<float> stored(const Rgba<Dual<float>>& pixel) {
  return {pixel.r.tangent, pixel.g.tangent, pixel.b.tangent, pixel.a.tangent};
}

template <class Variant, class Real, class Job>
__global__ void __launch_bounds__(tile_threads) render_kernel(const __grid_constant__ Job job) {
  if (!is_mine(job.share)) return;
  const auto medium = Variant::medium(job);
  const ThreadPixel at;
  if (at.is_inside(job))
    job.pixels[at.index(job)] = stored(render_pixel<Real>(job, medium, at.view, at.column, at.row));
}

template <class Grid>
__global__ void __launch_bounds__(tile_threads) mip_kernel(const __grid_constant__ RenderJob<float> job) {
  const ThreadPixel at;
  if (!is_mine(job.share) || !at.is_inside(job)) return;
  job.pixels[at.index(job)] =
      mip_pixel<float>(job, General<Grid, AnyTransfer>::medium(job), at.view, at.column, at.row);
}

void launch_mip(const RenderJob<float>& job) {
  if (job.grid.layout == FaceGrid::layout) return launch_tiles(mip_kernel<FaceGrid>, 0, job);
  if (job.grid.layout == LayeredGrid::layout) return launch_tiles(mip_kernel<LayeredGrid>, 0, job);
  launch_tiles(mip_kernel<AnyGrid>, 0, job);
}

template <class Real, class Job>
auto launcher(const Job& job) {
  return [&job]<class Variant>(Variant) {
    launch_tiles(render_kernel<Variant, Real, Job>, Variant::shared_bytes(job.transfer), job);
  };
}

}  // namespace

void run(const RenderJob<float>& job) {
  if (job.march.mode == Mode::mip) return launch_mip(job);
  with_variant(job, launcher<float>(job));
}

void run(const RenderJob<Seeded>& job) { with_general_variant(job, launcher<Dual<float>>(job)); }
void run(const HeldRenderJob& job) { with_general_variant(job, launcher<double>(job)); }

}  // namespace diffdvr::cuda
