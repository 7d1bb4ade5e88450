#include "render/device.hpp"

#include <array>

#include "io/stream/checksum.hpp"

namespace diffdvr {

GridView plain_grid(const PlacedVolume& volume, const void* voxels) {
  constexpr std::array layouts{GridLayout::u8, GridLayout::u16, GridLayout::f32};  // as in Voxels
  const Vec3<int> size = vec3<int>(volume.size);
  return {.layout = volume.channels == 4 ? GridLayout::rgba : layouts[volume.voxels.index()],
          .size = {size.x, size.y, size.z},
          .voxels = voxels};
}

std::vector<std::int64_t> array_shape(const PlacedVolume& volume) {
  std::vector shape{volume.size.z, volume.size.y, volume.size.x};
  if (volume.channels > 1) shape.push_back(volume.channels);
  return shape;
}

std::span<const std::byte> voxel_bytes(const PlacedVolume& volume) {
  return std::visit([](const auto& voxels) { return std::as_bytes(std::span(voxels)); }, volume.voxels);
}

std::uint32_t voxel_checksum(const PlacedVolume& volume) {
  const auto bytes = voxel_bytes(volume);
  return checksum({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace diffdvr
