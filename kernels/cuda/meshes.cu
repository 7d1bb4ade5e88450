// Tracing and soft rasterizing.
#include <algorithm>

#include "kernels/cuda/items.cuh"
#include "kernels/cuda/meshes.hpp"
#include "kernels/cuda/tile_threads.cuh"
#include "kernels/march/march.hpp"
#include "kernels/mesh/task.hpp"
#include "kernels/mesh/trace.hpp"
#include "kernels/raster/pixel.hpp"

namespace diffdvr::cuda {
namespace {

/// A warp takes a patch of pixels.
constexpr int patch_width = 8, patch_height = 4, block_warps = 4;

struct Patch {
  int view, first_column, first_row;

  __device__ __forceinline__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ __forceinline__ int column() const { return first_column + lane() % patch_width; }
  __device__ __forceinline__ int row() const { return first_row + lane() / patch_width; }

  template <class Job>
  __device__ __forceinline__ bool is_inside(const Job& job) const {
    return column() < job.width && row() < job.height;
  }
  template <class Job>
  __device__ __forceinline__ std::int64_t index(const Job& job) const {
    return (std::int64_t{view} * job.height + row()) * job.width + column();
  }
};

template <class Job>
__global__ void __launch_bounds__(tile_threads) trace_kernel(const __grid_constant__ Job job) {
  const ThreadPixel at(job);
  if (at.is_inside(job)) trace<float>(job, at.view, at.column, at.row);
}

/// Calls `action(index)` for each lane in which `holds`, in their order, and on the whole warp.
template <class Action>
__device__ __forceinline__ void each_that(bool holds, Action action) {
  for (unsigned lanes = __ballot_sync(~0U, holds); lanes != 0; lanes &= lanes - 1) action(__ffs(lanes) - 1);
}

/// Blends every `block_warps`-th group of triangles. The lanes look at 32 words of the bin at once, and then at the
/// boxes of a group.
template <class Number>
__device__ __forceinline__ SoftPixel<RealOf<Number>> blend_share(const RasterJob<Number>& job, const Patch& at) {
  static_assert(block_warps == 4);
  const std::uint32_t own_groups = 0x11111111U << threadIdx.y;
  const std::uint32_t* bin = job.bin(at.view, at.first_column / Tile::side, at.first_row / Tile::side);
  SoftPixel<RealOf<Number>> pixel(job.blend, threadIdx.y == 0);
  for (int first_word = 0; first_word < job.words(); first_word += warp) {
    const std::uint32_t own_word = first_word + at.lane() < job.words() ? bin[first_word + at.lane()] & own_groups : 0;
    each_that(own_word != 0, [&](int word) {
      for (std::uint32_t bits = __shfl_sync(~0U, own_word, word); bits != 0; bits &= bits - 1) {
        const int first = ((first_word + word) * job.word + __ffs(bits) - 1) * job.group;
        const std::int64_t own = job.first_slot(at.view) + first + at.lane();
        const bool meets = first + at.lane() < job.slots &&
                           job.boxes[own].meets(at.first_column, at.first_row, patch_width, patch_height);
        if (meets) asm volatile("prefetch.global.L1 [%0]; prefetch.global.L1 [%0 + 64];" ::"l"(job.triangles + own));
        each_that(meets, [&](int member) {
          pixel.add(Slot<RealOf<Number>, Number>{job, at.view, first + member}, at.column(), at.row());
        });
      }
    });
  }
  return pixel;
}

/// A few patches may hold most triangles, so a block's warps share one patch's.
template <class Number>
__global__ void __launch_bounds__(warp* block_warps) raster_kernel(const __grid_constant__ RasterJob<Number> job) {
  using Pixel = SoftPixel<RealOf<Number>>;
  __shared__ alignas(Pixel) char memory[(block_warps - 1) * warp * sizeof(Pixel)];
  auto* others = reinterpret_cast<Pixel*>(memory);
  const Patch at{static_cast<int>(blockIdx.z), static_cast<int>(blockIdx.x) * patch_width,
                 static_cast<int>(blockIdx.y) * patch_height};
  Pixel pixel = blend_share(job, at);
  if (threadIdx.y > 0) others[(threadIdx.y - 1) * warp + at.lane()] = pixel;
  __syncthreads();
  if (threadIdx.y > 0 || !at.is_inside(job)) return;
  for (int other = 0; other < block_warps - 1; ++other) pixel.merge(job.blend, others[other * warp + at.lane()]);
  job.pixels[at.index(job)] = stored(pixel.pixel(job));
  if constexpr (std::is_same_v<Number, float>) {
    job.records.colors[at.index(job)] = pixel.color(job.blend);
    job.records.weights[at.index(job)] = pixel.weights();
  }
}

/// Over a part's share of a box, for a thread that is one of `width` x `height`, at this place among them.
__device__ __forceinline__ TriangleGradient<float> gather(const RasterAdjointJob& job, int unit, int width, int height,
                                                          int lane) {
  const Slot<float, float> slot{job, static_cast<int>(blockIdx.y), unit / job.parts};
  const PixelBox box = job.boxes[job.first_slot(slot.view) + slot.slot];
  TriangleGradient<float> d{};
  const int first_column = box.first_column + lane % width;
  int column = first_column;
  for (int row = box.first_row + unit % job.parts * height + lane / width;
       row < box.end_row && first_column < box.end_column;) {
    const std::int64_t index = (std::int64_t{slot.view} * job.height + row) * job.width + column;
    add_gradient<float>(job, slot, column, row, [&](const Rgba<float>* records) { return records[index]; }, d);
    column += width;
    if (column < box.end_column) continue;
    column = first_column;
    row += job.parts * height;
  }
  return d;
}

/// A warp takes `per_warp` parts of triangles: first the small ones, each in a lane, and then the others together.
__global__ void __launch_bounds__(warp* block_warps)
    gradient_kernel(const __grid_constant__ RasterAdjointJob job, int per_warp) {
  constexpr int small_area = 48;
  const int first = static_cast<int>(blockIdx.x * block_warps + threadIdx.y) * per_warp, unit = first + Patch::lane();
  const std::int64_t first_slot = job.first_slot(static_cast<int>(blockIdx.y));
  TriangleGradient<float>* gradients = job.gradients + first_slot * job.parts;
  const bool has_unit = Patch::lane() < per_warp && unit / job.parts < job.slots;
  const PixelBox box = has_unit ? job.boxes[first_slot + unit / job.parts] : PixelBox{};
  const bool is_large = (box.end_column - box.first_column) * (box.end_row - box.first_row) > small_area;
  if (!box.is_empty() && !is_large) gradients[unit] = gather(job, unit, 1, 1, 0);
  each_that(is_large, [&](int member) {
    TriangleGradient<float> d = gather(job, first + member, patch_width, patch_height, Patch::lane());
    float own = 0;
#pragma unroll
    for (int i = 0; i < d.size; ++i) {
      if (!__any_sync(~0U, d.at[i] != 0)) continue;
      for (int distance = warp / 2; distance > 0; distance /= 2) d.at[i] += __shfl_xor_sync(~0U, d.at[i], distance);
      if (Patch::lane() == i) own = d.at[i];
    }
    if (Patch::lane() < d.size) gradients[first + member].at[Patch::lane()] = own;
  });
}

struct Launch {
  cudaStream_t stream;

  template <std::derived_from<RenderJob<float>> Job>
  void operator()(const Job& job) const {
    const dim3 blocks(tiles_along(job.width), tiles_along(job.height), job.view_count);
    trace_kernel<<<blocks, tile_threads, 0, stream>>>(job);
  }

  template <class Number>
  void operator()(const RasterJob<Number>& job) const {
    const dim3 blocks(blocks_for(job.width, patch_width), blocks_for(job.height, patch_height), job.view_count);
    raster_kernel<<<blocks, dim3(warp, block_warps), 0, stream>>>(job);
  }

  void operator()(const RasterAdjointJob& job) const {
    const std::int64_t units = std::int64_t{job.slots} * job.parts, busy_warps = 1 << 15;
    const auto per_warp = static_cast<int>(std::clamp<std::int64_t>(units * job.view_count / busy_warps, 1, warp));
    const dim3 blocks(blocks_for(units, block_warps * per_warp), job.view_count);
    gradient_kernel<<<blocks, dim3(warp, block_warps), 0, stream>>>(job, per_warp);
  }
};

}  // namespace

void run_mesh_task(const MeshTask& task, const Scratch& scratch, cudaStream_t stream) {
  if (const auto* job = std::get_if<MeshJob>(&task.any)) return std::visit(Launch{stream}, *job);
  std::visit([&](const auto& each) { run_items(each, scratch, stream); }, std::get<MeshItems>(task.any));
}

}  // namespace diffdvr::cuda
