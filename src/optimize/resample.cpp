#include "optimize/resample.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/fields/grid.hpp"

namespace diffdvr {
namespace {

Vec3d ratio_of_cells(const Size3& from, const Size3& to) {
  const Vec3d a = last_node(from), b = last_node(to);
  return {a.x / b.x, a.y / b.y, a.z / b.z};
}

/// Keeps the last node in the last cell.
constexpr double just_below_one = 1 - 1e-6;

/// `from` is a slab that starts at `first_plane`.
template <class Voxel>
Array<float> interpolated(const PlacedVolume& from, std::int64_t first_plane, const Vec3d& ratio, const Size3& to,
                          const Planes& planes) {
  Array<float> values(to.x * to.y * planes.count() * from.channels);
  const auto* source = reinterpret_cast<const Voxel*>(std::get<Array<float>>(from.voxels).data());
  auto* target = reinterpret_cast<Voxel*>(values.data());
  const Vec3<int> size = vec3<int>(from.size);
  tbb::parallel_for(std::int64_t{0}, to.y * planes.count(), [&](std::int64_t row) {
    for (std::int64_t x = 0; x < to.x; ++x) {
      auto at =
          locate(vec3<float>(vec3<double>(Size3{x, row % to.y, planes.first + row / to.y}) * ratio), Filter::trilinear);
      at.cell.z -= static_cast<float>(first_plane);
      target[row * to.x + x] = interpolate(fetch_corners(source, {size.x, size.y, size.z}, at.cell), at.fraction);
    }
  });
  return values;
}

}  // namespace

Size3 coarser(const Size3& size, int halvings) {
  const auto halve = [&](std::int64_t nodes) { return ((nodes - 2) >> halvings) + 2; };
  return {halve(size.x), halve(size.y), halve(size.z)};
}

PlacedVolume uniform_volume(const PlacedVolume& like, const Size3& size, std::span<const float> voxel,
                            const Communicator& ranks) {
  const Split split(size.z, ranks);
  Array<float> values(size.x * size.y * split.held().count() * voxel.size());
  for (auto next = values.begin(); next != values.end();) next = std::ranges::copy(voxel, next).out;
  return with_held_voxels(like.regridded(size, static_cast<int>(voxel.size())), split, std::move(values));
}

PlacedVolume resampled(const PlacedVolume& volume, const Size3& size, const Communicator& ranks) {
  const Split split(size.z, ranks);
  const Vec3d ratio = ratio_of_cells(volume.size, size) * just_below_one;
  const auto wanted = [&](int rank) {
    const auto below = [&](std::int64_t plane) {
      return static_cast<std::int64_t>(static_cast<double>(plane) * ratio.z);
    };
    return planes_about({below(split.held(rank).first), below(split.held(rank).end)}, volume.size.z);
  };
  const auto slab = volume.part ? std::optional(fetch_planes(volume, wanted)) : std::nullopt;
  const auto interpolate_nodes = volume.has_colors() ? interpolated<Rgba<float>> : interpolated<float>;
  return with_held_voxels(
      volume.regridded(size, volume.channels), split,
      interpolate_nodes(slab ? *slab : volume, slab ? wanted(ranks.rank()).first : 0, ratio, size, split.held()));
}

float high_value(const PlacedVolume& volume) {
  const Split split = split_of(volume);
  const auto& voxels = std::get<Array<float>>(held_slab(volume).voxels);
  const std::int64_t count = product(volume.size), area = volume.size.x * volume.size.y, stride = (count >> 18) | 1;
  std::vector<float> values;
  for (std::int64_t i = 0; i < count; i += stride) {
    values.push_back(split.own().has(i / area) ? voxels[(i - split.held().first * area + 1) * volume.channels - 1] : 0);
  }
  split.ranks().merge(std::as_writable_bytes(std::span(values)));
  const auto high = values.end() - 1 - std::ssize(values) / 1000;
  std::ranges::nth_element(values, high);
  return *high;
}

double volume_psnr(const PlacedVolume& found, const PlacedVolume& truth) {
  const Split split = split_of(found.part ? found : truth);
  const std::int64_t length = found.size.x * found.size.y * found.channels;
  const float* held = std::get<Array<float>>(held_slab(found).voxels).data();
  std::vector<double> sums(found.size.z);
  for_each_plane(truth, split.own(), [&](std::int64_t plane, std::span<const std::byte> bytes) {
    const float* values = held + (plane - split_of(found).held().first) * length;
    const auto add = [&]<class T>(const Array<T>& /*type*/) {
      for (std::int64_t i = 0; i < length; ++i)
        sums[plane] +=
            std::pow(truth.offset + truth.scale * reinterpret_cast<const T*>(bytes.data())[i] - values[i], 2);
    };
    std::visit(add, truth.voxels);
  });
  split.ranks().merge(sums);
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(length * found.size.z);
  return -10 * std::log10(std::max(mean, 1e-30));
}

}  // namespace diffdvr
