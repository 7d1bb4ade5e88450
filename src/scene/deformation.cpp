#include "scene/deformation.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/error.hpp"

namespace diffdvr {

std::vector<double> Deformation::numbers() const {
  std::vector<double> all;
  for (const Bone& bone : bones) {
    for (const Vec3d& part : {bone.rotation, bone.translation}) all.insert(all.end(), {part.x, part.y, part.z});
  }
  return all;
}

void Deformation::set_numbers(std::span<const double> numbers) {
  for (std::size_t i = 0; i < numbers.size(); ++i)
    (i % 6 < 3 ? bones[i / 6].rotation : bones[i / 6].translation)[static_cast<int>(i % 3)] = numbers[i];
}

Size3 skinning_size(const std::vector<std::int64_t>& shape, std::size_t bones) {
  constexpr double max_nodes = 1 << 27;  // the kernels count the lattice's rows, and the weights, in 32 bits
  if (shape.size() != 4 || std::ranges::min(shape) < 1 || std::cmp_not_equal(shape[3], bones))
    throw InputError("found the shape {}; expected [z, y, x, {}], with a weight for each bone", shape, bones);
  const double nodes = std::accumulate(shape.begin(), shape.end() - 1, 1.0, std::multiplies());
  if (nodes > max_nodes || nodes * static_cast<double>(bones) > std::numeric_limits<int>::max())
    throw InputError("found the shape {}; the limits are 2^27 nodes and 2^31 weights, so use a coarser grid", shape);
  return {shape[2], shape[1], shape[0]};
}

void require_weights(const Skinning& skinning) {
  const auto [columns, rows, slices] = skinning.size;
  for (std::int64_t node = 0; node < product(skinning.size); ++node) {
    const std::span own(&skinning.weights[node * skinning.bones], skinning.bones);
    const auto bad = std::ranges::find_if(own, [](float weight) { return weight < 0 || !std::isfinite(weight); });
    const double sum = std::accumulate(own.begin(), own.end(), 0.0);
    if (bad == own.end() && sum > 1e-19 && sum < 1e19) continue;
    const std::array at{node / columns / rows, node / columns % rows, node % columns};
    if (bad != own.end())
      throw InputError("found {} at [{}, {}]; expected a weight of 0 or more", *bad, fmt::join(at, ", "),
                       bad - own.begin());
    if (sum == 0) throw InputError("all the weights at {} are 0, so no bone moves that node; give one a weight", at);
    throw InputError("the weights at {} add up to {:.3g}; divide them by that", at, sum);
  }
}

std::vector<WeightSpread> weight_spreads(const Skinning& skinning, const Affine& box) {
  struct Moments {
    double total = 0, squares = 0;
    Vec3d offsets;
  };
  std::vector<Moments> moments(skinning.bones);
  const Size3& size = skinning.size;
  const auto from_middle = [&](std::int64_t index, int axis) {
    return size[axis] == 1 ? 0 : static_cast<double>(index) / last_node(size)[axis] - 0.5;
  };
  for (std::int64_t node = 0; node < product(size); ++node) {
    const std::span own(&skinning.weights[node * skinning.bones], skinning.bones);
    const double sum = std::accumulate(own.begin(), own.end(), 0.0);
    const Vec3d offset = box.vector(Vec3d{from_middle(node % size.x, 0), from_middle(node / size.x % size.y, 1),
                                          from_middle(node / size.x / size.y, 2)});
    for (int bone = 0; bone < skinning.bones; ++bone) {
      const double share = own[bone] / sum;
      moments[bone] = {moments[bone].total + share, moments[bone].squares + share * dot(offset, offset),
                       moments[bone].offsets + offset * share};
    }
  }
  std::vector<WeightSpread> spreads;
  for (const auto& [total, squares, offsets] : moments) {
    const Vec3d mean = total > 0 ? offsets / total : Vec3d{};
    const double variance = total > 0 ? squares / total - dot(mean, mean) : 0;
    spreads.push_back({box.point(Vec3d{0.5, 0.5, 0.5}) + mean,
                       variance > 0 ? std::sqrt(variance) : box.longest_diagonal({1, 1, 1}) / 4});
  }
  return spreads;
}

}  // namespace diffdvr
