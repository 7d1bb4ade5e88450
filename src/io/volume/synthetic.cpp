#include "io/volume/synthetic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/memory.hpp"
#include "io/stream/chunks.hpp"
#include "io/volume/reading/voxels.hpp"

namespace diffdvr {
namespace {

using std::numbers::pi;

/// Every function here is `combine(across(x, y), along(z))`, so the costly part is taken once for all slices.
template <class Across, class Along, class Combine>
Array<float> sample(const Size3& size, Across across, Along along, Combine combine) {
  const auto place = [](auto node, std::int64_t count) {
    const auto last = static_cast<double>(count - 1);
    return (2 * static_cast<double>(node) - last) / last;
  };
  Array<double> plane(size.x * size.y);
  for (std::size_t i = 0; i < plane.size(); ++i)
    plane[i] = across(place(i % size.x, size.x), place(i / size.x, size.y));

  Array<float> values(product(size));
  for_each_chunk(size.z, plane.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t z = begin; z < end; ++z) {
      const double term = along(place(z, size.z));
      std::ranges::transform(plane, &values[z * plane.size()],
                             [&](double part) { return static_cast<float>(combine(part, term)); });
    }
  });
  return values;
}

Array<float> marschner_lobb(const Size3& size) {
  return sample(
      size, [](double x, double y) { return 0.25 * (1 + std::cos(12 * pi * std::cos(pi * std::hypot(x, y) / 2))); },
      [](double z) { return 1 - std::sin(pi * z / 2); },
      [](double ripple, double fade) { return (fade + ripple) / 2.5; });
}

/// base + sign * the distance to the cube [-half_edge, half_edge]^3.
Array<float> distance_field(const Size3& size, double half_edge, double base, double sign) {
  const auto square = [=](double t) { return std::pow(std::max(std::abs(t) - half_edge, 0.0), 2); };
  return sample(
      size, [=](double x, double y) { return square(x) + square(y); }, square,
      [=](double xy, double z) { return base + sign * std::sqrt(xy + z); });
}

}  // namespace

Volume make_synthetic(Synthetic kind, const Size3& size) {
  require_grid(size);
  const Vec3d sides = vec3<double>(size);
  require_memory(sides.x * sides.y * (sides.z * sizeof(float) + sizeof(double)), "the synthetic volume",
                 "lower its size");
  Volume volume{.size = size,
                .spacing = {2 / (sides.x - 1), 2 / (sides.y - 1), 2 / (sides.z - 1)},
                .origin = {-1, -1, -1},
                .nominal_range = Range{0, 1}};
  switch (kind) {
    case Synthetic::marschner_lobb: volume.voxels = marschner_lobb(size); break;
    case Synthetic::cube: volume.voxels = distance_field(size, 0.5, 1, -1); break;
    case Synthetic::sphere: volume.voxels = distance_field(size, 0, 1, -1); break;
    case Synthetic::inverse_sphere: volume.voxels = distance_field(size, 0, 0, 1); break;
  }
  return volume;
}

}  // namespace diffdvr
