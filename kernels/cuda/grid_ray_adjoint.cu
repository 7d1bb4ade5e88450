// The derivative by the rays through a grid.
#include "kernels/cuda/grid_variants.cuh"
#include "kernels/cuda/launch.hpp"

namespace diffdvr::cuda {

void run(const RayAdjointJob& job, const GridView& grid, cudaStream_t stream) {
  using BestView = HotGrid<FaceTexture, UnevenTable, depth_only>;
  using Poses = Variants<HotGrid<FaceTexture, EvenTable>, HotGrid<FaceTexture, UnevenTable>>;
  using Xrays = Variants<HotGrid<FaceTexture, Ramp, depth_only>, HotGrid<LayeredTexture, Ramp, depth_only>>;
  launch_first<RayAdjointKernel>(Variants<BestView, Poses, Xrays, AnyFunction<FaceTexture>, AnyFunction<LayeredTexture>,
                                          HotColors, GeneralGrids>(),
                                 job, grid, stream);
}

}  // namespace diffdvr::cuda
