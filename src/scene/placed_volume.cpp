#include "scene/placed_volume.hpp"

#include <cmath>

#include "io/stream/checksum.hpp"
#include "neural/network.hpp"
#include "scene/volume_part.hpp"

namespace diffdvr {

std::vector<std::int64_t> PlacedVolume::shape() const {
  std::vector lengths{size.z, size.y, size.x};
  if (has_colors()) lengths.push_back(channels);
  return lengths;
}

std::span<const std::byte> PlacedVolume::bytes() const {
  if (network) return std::as_bytes(std::span(network->weights));
  return std::visit([](const auto& all) { return std::as_bytes(std::span(all)); }, voxels);
}

std::int64_t PlacedVolume::plane_bytes() const {
  return size.x * size.y * channels * std::visit([](const auto& all) { return std::int64_t{sizeof all[0]}; }, voxels);
}

std::uint32_t PlacedVolume::voxel_checksum() const {
  if (part) return part->checksum;
  return checksum({reinterpret_cast<const char*>(bytes().data()), bytes().size()},
                  network ? checksum(network->config) : 0);
}

PlacedVolume PlacedVolume::with_voxels(Array<float> floats) const {
  return {.size = size,
          .channels = static_cast<int>(std::ssize(floats) / product(size)),
          .voxels = std::move(floats),
          .range = range,
          .index_to_world = index_to_world,
          .index_to_file = index_to_file};
}

PlacedVolume PlacedVolume::regridded(const Size3& nodes, int channel_count) const {
  PlacedVolume volume = with_voxels({});
  volume.size = nodes;
  volume.channels = channel_count;
  for (Affine* map : {&volume.index_to_world, &volume.index_to_file}) {
    for (int axis = 0; axis < 3; ++axis)
      map->axes[axis] = map->axes[axis] * (last_node(size)[axis] / last_node(nodes)[axis]);
  }
  return volume;
}

Vec3d PlacedVolume::edges() const {
  const auto& axes = index_to_world.axes;
  return Vec3d{norm(axes[0]), norm(axes[1]), norm(axes[2])} * last_node(size);
}

std::array<Vec3d, 8> PlacedVolume::corners() const {
  std::array<Vec3d, 8> all;
  for (int i = 0; i < 8; ++i)
    all[i] = index_to_world.point(last_node(size) * vec3<double>(Vec3<int>{i % 2, i / 2 % 2, i / 4}));
  return all;
}

Affine PlacedVolume::file_to_world() const { return index_to_world * index_to_file.inverse(); }

double PlacedVolume::file_unit() const {
  double scale_in_volume = 1;  // a box may stretch each axis differently
  for (int axis = 0; axis < 3; ++axis)
    scale_in_volume *= norm(index_to_world.axes[axis]) / norm(index_to_file.axes[axis]);
  return std::cbrt(scale_in_volume);
}

}  // namespace diffdvr
