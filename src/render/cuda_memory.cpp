#include "render/cuda_memory.hpp"

#include "core/error.hpp"
#include "core/memory.hpp"
#include "kernels/cuda/launch.hpp"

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
  void copy_from(const void* voxels) const {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): CUDA has one type for source and destination
    const cudaPitchedPtr source{const_cast<void*>(voxels), extent_.width * texel_bytes_, extent_.width, extent_.height};
    const cudaMemcpy3DParms copy{
        .srcPtr = source, .dstArray = resource_.res.array.array, .extent = extent_, .kind = cudaMemcpyDefault};
    check(cudaMemcpy3DAsync(&copy));
  }

  void pack_from(const GridView& voxels) const {
    cudaSurfaceObject_t surface = 0;
    check(cudaCreateSurfaceObject(&surface, &resource_));
    pack_faces(voxels, surface);
    const cudaError_t status = cudaDeviceSynchronize();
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

bool fits(const Size3& size, const int* limits) {
  return size.x <= limits[0] && size.y <= limits[1] && size.z <= limits[2];
}

StoredGrid store_plain(const PlacedVolume& volume) {
  const auto bytes = voxel_bytes(volume);
  const auto memory = allocate(bytes.size());
  check(cudaMemcpy(memory.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  return {.view = plain_grid(volume, memory.get()), .owner = memory};
}

StoredGrid store_texture(const PlacedVolume& volume, GridLayout layout) {
  const auto bytes = voxel_bytes(volume);
  const int voxel_size = static_cast<int>(bytes.size() / product(volume.size) / volume.channels);
  GridView view = plain_grid(volume, nullptr);
  const bool faces = layout == GridLayout::face_texture;
  const unsigned flags = faces                                   ? cudaArraySurfaceLoadStore
                         : layout == GridLayout::layered_texture ? cudaArrayLayered
                                                                 : cudaArrayDefault;
  const auto texture = std::make_shared<Texture>(view.size, voxel_size, faces ? 4 : volume.channels, flags);
  if (faces) {
    texture->pack_from(store_plain(volume).view);
  } else {
    texture->copy_from(bytes.data());
  }
  const double fetched_per_stored = voxel_size == sizeof(float) ? 1.0 : 1.0 / ((1 << 8 * voxel_size) - 1);
  view.layout = layout;
  view.texture = texture->open();
  return {view, fetched_per_stored, texture};
}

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

StoredGrid store(const PlacedVolume& volume, const cudaDeviceProp& gpu) {
  if (volume.channels != 1) {
    return fits(volume.size, gpu.maxTexture3D) ? store_texture(volume, GridLayout::rgba_texture) : store_plain(volume);
  }
  // Both textures give the same bits, so the pixels do not depend on how much memory happens to be free.
  const bool is_integer = !std::holds_alternative<Array<float>>(volume.voxels);
  const bool has_room = 16 * voxel_bytes(volume).size() < free_bytes();
  if (!fits(volume.size, gpu.maxTexture2DLayered)) return store_plain(volume);
  const bool faces = is_integer && has_room && fits(volume.size, gpu.maxSurface3D);
  return store_texture(volume, faces ? GridLayout::face_texture : GridLayout::layered_texture);
}

void refill(StoredGrid& grid, const float* values) {
  if (grid.view.texture != 0) return static_cast<const Texture*>(grid.owner.get())->copy_from(values);
  grid.view.voxels = values;
}

}  // namespace diffdvr::cuda
