#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/tile_threads.cuh"
#include "kernels/cuda/variants.cuh"

namespace diffdvr::cuda {
namespace {

template <class Variant, bool NeedsColor>
__global__ void __launch_bounds__(tile_threads) render_kernel(const __grid_constant__ RenderJob<float> job) {
  extern __shared__ Rgba<float> shared[];
  const auto medium = Variant::medium(job, shared);
  const ThreadPixel at;
  if (!at.is_inside(job)) return;
  const Rgba<float> pixel = render_pixel<float>(job, medium, at.view, at.column, at.row);
  job.pixels[at.index(job)] = NeedsColor ? pixel : Rgba<float>{0, 0, 0, pixel.a};
}

}  // namespace

void run(const RenderJob<float>& job) {
  with_variant(job, [&]<class Variant>(Variant) {
    const auto kernel = job.needs_color ? render_kernel<Variant, true> : render_kernel<Variant, false>;
    kernel<<<tile_blocks(job), tile_threads, Variant::shared_bytes(job.transfer)>>>(job);
  });
}

}  // namespace diffdvr::cuda
