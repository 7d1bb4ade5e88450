#include "device/cuda/cuda_memory.hpp"

#include <optional>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/posed.hpp"
#include "kernels/cuda/stack.hpp"

namespace diffdvr::cuda {
namespace {

void check_allocation(cudaError_t status, std::size_t bytes) {
  if (status != cudaErrorMemoryAllocation) return check(status);
  cudaGetLastError();
  throw MachineError(
      "the GPU is out of memory: {} more are needed and {} are free; end other jobs on it, use smaller "
      "images or fewer voxels, or use --device cpu",
      format_bytes(static_cast<double>(bytes)), format_bytes(static_cast<double>(free_bytes())));
}

/// An array in the GPU's own tiled order, and the texture that reads it.
class Texture {
 public:
  Texture(const Triple<int>& size, int voxel_bytes, int channels, unsigned flags)
      : extent_{static_cast<std::size_t>(size.x), static_cast<std::size_t>(size.y), static_cast<std::size_t>(size.z)},
        texel_bytes_(voxel_bytes * channels),
        is_float_(voxel_bytes == sizeof(float)) {
    const int bits = 8 * voxel_bytes, other_bits = channels == 4 ? bits : 0;
    const cudaChannelFormatDesc format{bits, other_bits, other_bits, other_bits,
                                       is_float_ ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
    check_allocation(cudaMalloc3DArray(&resource_.res.array.array, &format, extent_, flags),
                     extent_.width * extent_.height * extent_.depth * texel_bytes_);
  }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() {
    if (texture_ != 0) cudaDestroyTextureObject(texture_);
    cudaFreeArray(resource_.res.array.array);
  }

  /// From the host or from the GPU.
  void copy_from(const void* voxels, cudaStream_t stream) const {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): CUDA has one type for source and destination
    const cudaPitchedPtr source{const_cast<void*>(voxels), extent_.width * texel_bytes_, extent_.width, extent_.height};
    const cudaMemcpy3DParms copy{
        .srcPtr = source, .dstArray = resource_.res.array.array, .extent = extent_, .kind = cudaMemcpyDefault};
    check(cudaMemcpy3DAsync(&copy, stream));
  }

  void pack_from(const GridView& voxels, cudaStream_t stream) const {
    cudaSurfaceObject_t surface = 0;
    check(cudaCreateSurfaceObject(&surface, &resource_));
    pack_faces(voxels, surface, stream);
    const cudaError_t status = cudaStreamSynchronize(stream);
    cudaDestroySurfaceObject(surface);
    check(status);
  }

  cudaTextureObject_t open() {
    const cudaTextureDesc reading{.addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
                                  .filterMode = cudaFilterModePoint,
                                  .readMode = is_float_ ? cudaReadModeElementType : cudaReadModeNormalizedFloat};
    check(cudaCreateTextureObject(&texture_, &resource_, &reading, nullptr));
    return texture_;
  }

 private:
  cudaExtent extent_;
  int texel_bytes_;
  bool is_float_;
  cudaResourceDesc resource_{.resType = cudaResourceTypeArray};
  cudaTextureObject_t texture_ = 0;
};

bool fits(const Triple<int>& size, const int* limits) {
  return size.x <= limits[0] && size.y <= limits[1] && size.z <= limits[2];
}

int channels_of(const GridView& voxels) { return voxels.has_colors() ? 4 : 1; }

GridLayout fastest_layout(const GridView& voxels, const cudaDeviceProp& gpu) {
  if (voxels.has_colors()) return fits(voxels.size, gpu.maxTexture3D) ? GridLayout::rgba_texture : voxels.layout;
  if (!fits(voxels.size, gpu.maxTexture2DLayered)) return voxels.layout;
  // Both textures give the same bits, so the pixels do not depend on how much memory happens to be free.
  const bool has_room = !voxels.is_frugal &&
                        room_for_copies * static_cast<double>(bytes_of(voxels)) < static_cast<double>(free_bytes()) &&
                        fits(voxels.size, gpu.maxSurface3D);
  return voxels.layout != GridLayout::f32 && has_room ? GridLayout::face_texture : GridLayout::layered_texture;
}

class CudaGrid final : public StoredGrid {
 public:
  CudaGrid(const GridView& voxels, GridLayout layout, int gpu_index, const cudaStream_t& stream)
      : view_(voxels), gpu_index_(gpu_index), stream_(stream) {
    if (voxels.voxels != nullptr && (layout == voxels.layout || layout == GridLayout::face_texture)) {
      memory_ = allocate(bytes_of(voxels));
      check(cudaMemcpyAsync(memory_.get(), voxels.voxels, bytes_of(voxels), cudaMemcpyHostToDevice, stream_));
      view_.voxels = memory_.get();
    }
    if (layout != voxels.layout) move_to_texture(layout);
  }

  double sampled_per_stored() const override { return sampled_per_stored_; }

  void refill(const float* values) override {
    check(cudaSetDevice(gpu_index_));
    if (texture_) return texture_->copy_from(values, stream_);
    view_.voxels = values;
  }

  void launch(const RayTask& task) const override {
    std::visit([&](const auto& job) { job.is_posed() ? run_posed(job, view_, stream_) : run(job, view_, stream_); },
               task);
  }

  GridView view() const override { return view_; }

  void launch_stack(const RayTask& task, const StackViews& stack) const override {
    std::visit([&](const auto& job) { run(job, stack.for_job(job.transfer), stream_); }, task);
  }

 private:
  void move_to_texture(GridLayout layout) {
    const int bytes = bytes_per_number(view_);
    if (layout == GridLayout::face_texture) {
      texture_.emplace(view_.size, bytes, 4, cudaArraySurfaceLoadStore).pack_from(view_, stream_);
    } else {
      const unsigned flags = layout == GridLayout::layered_texture ? cudaArrayLayered : cudaArrayDefault;
      texture_.emplace(view_.size, bytes, channels_of(view_), flags);
      if (view_.voxels != nullptr) texture_->copy_from(view_.voxels, stream_);
    }
    if (bytes < 4) sampled_per_stored_ = 1.0 / ((1 << 8 * bytes) - 1);
    view_ = {.layout = layout, .filter = view_.filter, .size = view_.size, .texture = texture_->open()};
    memory_.reset();
  }

  GridView view_;
  int gpu_index_;
  const cudaStream_t& stream_;
  double sampled_per_stored_ = 1;
  std::shared_ptr<void> memory_;
  std::optional<Texture> texture_;
};

}  // namespace

void check(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation)
    throw MachineError("the GPU is out of memory; end other jobs on it, or choose another with --device cuda:N");
  if (status != cudaSuccess) throw MachineError("CUDA failed: {}", cudaGetErrorString(status));
}

std::size_t free_bytes() {
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  check_allocation(cudaMalloc(&memory, bytes), bytes);
  return {memory, cudaFree};
}

std::unique_ptr<StoredGrid> store(const GridView& voxels, int gpu_index, const cudaDeviceProp& gpu,
                                  const cudaStream_t& stream) {
  return std::make_unique<CudaGrid>(voxels, fastest_layout(voxels, gpu), gpu_index, stream);
}

}  // namespace diffdvr::cuda
