#include "optimize/resample.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "kernels/fields/grid.hpp"

namespace diffdvr {
namespace {

Vec3d ratio_of_cells(const Size3& from, const Size3& to) {
  const Vec3d a = last_node(from), b = last_node(to);
  return {a.x / b.x, a.y / b.y, a.z / b.z};
}

/// Its voxels are left unset.
PlacedVolume in_box_of(const PlacedVolume& like, const Size3& size, int channels) {
  PlacedVolume volume = like.regridded(size, channels);
  volume.voxels = Array<float>(product(size) * channels);
  return volume;
}

template <class Voxel>
void interpolate_nodes(const PlacedVolume& from, PlacedVolume& to) {
  const auto* source = reinterpret_cast<const Voxel*>(std::get<Array<float>>(from.voxels).data());
  auto* target = reinterpret_cast<Voxel*>(std::get<Array<float>>(to.voxels).data());
  const Vec3<int> size = vec3<int>(from.size);
  const Vec3d ratio = ratio_of_cells(from.size, to.size) * (1 - 1e-6);  // which keeps the last node in the last cell
  tbb::parallel_for(std::int64_t{0}, to.size.y * to.size.z, [&](std::int64_t row) {
    for (std::int64_t x = 0; x < to.size.x; ++x) {
      const auto at =
          locate(vec3<float>(vec3<double>(Size3{x, row % to.size.y, row / to.size.y}) * ratio), Filter::trilinear);
      target[row * to.size.x + x] = interpolate(fetch_corners(source, {size.x, size.y, size.z}, at.cell), at.fraction);
    }
  });
}

}  // namespace

Size3 coarser(const Size3& size, int halvings) {
  const auto halve = [&](std::int64_t nodes) { return ((nodes - 2) >> halvings) + 2; };
  return {halve(size.x), halve(size.y), halve(size.z)};
}

PlacedVolume uniform_volume(const PlacedVolume& like, const Size3& size, std::span<const float> voxel) {
  PlacedVolume volume = in_box_of(like, size, static_cast<int>(voxel.size()));
  auto& values = std::get<Array<float>>(volume.voxels);
  for (auto next = values.begin(); next != values.end();) next = std::ranges::copy(voxel, next).out;
  return volume;
}

PlacedVolume resampled(const PlacedVolume& volume, const Size3& size) {
  PlacedVolume result = in_box_of(volume, size, volume.channels);
  if (!volume.has_colors()) interpolate_nodes<float>(volume, result);
  if (volume.has_colors()) interpolate_nodes<Rgba<float>>(volume, result);
  return result;
}

float high_value(const PlacedVolume& volume) {
  const auto& voxels = std::get<Array<float>>(volume.voxels);
  const std::int64_t count = product(volume.size), stride = (count >> 18) | 1;
  std::vector<float> values;
  for (std::int64_t i = 0; i < count; i += stride) values.push_back(voxels[(i + 1) * volume.channels - 1]);
  const auto high = values.end() - 1 - std::ssize(values) / 1000;
  std::ranges::nth_element(values, high);
  return *high;
}

double volume_psnr(const PlacedVolume& found, const PlacedVolume& truth) {
  const auto& values = std::get<Array<float>>(found.voxels);
  double sum = 0;
  const auto add = [&](const auto& voxels) {
    for (std::size_t i = 0; i < values.size(); ++i)
      sum += std::pow(truth.offset + truth.scale * voxels[i] - values[i], 2);
  };
  std::visit(add, truth.voxels);
  return -10 * std::log10(std::max(sum / static_cast<double>(values.size()), 1e-30));
}

}  // namespace diffdvr
