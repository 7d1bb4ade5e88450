#include "scene/label_weights.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/error.hpp"

namespace diffdvr {
namespace {

constexpr float nowhere = std::numeric_limits<float>::infinity();

Size3 weights_size(const Size3& nodes, int bones) {
  const std::int64_t most = std::min(1 << 21, (1 << 26) / bones);
  int cells = 1;
  const auto size = [&] { return (nodes - Size3{2, 2, 2}) / cells + Size3{2, 2, 2}; };
  while (product(size()) > most) ++cells;
  return size();
}

Vec3d node_of(std::int64_t index, const Size3& size) {
  return vec3<double>(Size3{index % size.x, index / size.x % size.y, index / size.x / size.y});
}

std::optional<std::int64_t> nearest_node(const Vec3d& at, const Size3& size) {
  std::int64_t index = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const double whole = std::round(at[axis]);
    if (!std::isfinite(whole) || whole < 0 || whole >= static_cast<double>(size[axis])) return std::nullopt;
    index = index * size[axis] + static_cast<std::int64_t>(whole);
  }
  return index;
}

/// A node takes the label at its place, or else that of a voxel whose nearest node it is, so no thin bone is lost.
Array<std::int16_t> owners_of(const LabelMap& labels, const PlacedVolume& grid) {
  const Affine to_labels = labels.index_to_world.inverse() * grid.index_to_world, to_nodes = to_labels.inverse();
  Array<std::int16_t> owners(product(grid.size));
  tbb::parallel_for(std::int64_t{0}, std::ssize(owners), [&](std::int64_t node) {
    const auto voxel = nearest_node(to_labels.point(node_of(node, grid.size)), labels.size);
    owners[node] = voxel ? labels.bones[*voxel] : std::int16_t{-1};
  });
  for (std::int64_t voxel = 0; voxel < std::ssize(labels.bones); ++voxel) {
    if (labels.bones[voxel] < 0) continue;
    const auto node = nearest_node(to_nodes.point(node_of(voxel, labels.size)), grid.size);
    if (node && owners[*node] < 0) owners[*node] = labels.bones[voxel];
  }
  return owners;
}

/// Lowers each of a line's squared distances to the least that any other allows: the lower envelope of parabolas of
/// Felzenszwalb and Huttenlocher, "Distance Transforms of Sampled Functions", 2012.
void spread_along(float* squares, std::int64_t count, std::int64_t stride, double spacing) {
  struct Parabola {
    double x, height, start;
  };
  std::vector<Parabola> lowest;
  for (std::int64_t i = 0; i < count; ++i) {
    if (squares[i * stride] == nowhere) continue;
    Parabola own{static_cast<double>(i) * spacing, squares[i * stride], -nowhere};
    for (; !lowest.empty(); lowest.pop_back()) {
      const Parabola& last = lowest.back();
      own.start = ((own.height - last.height) / (own.x - last.x) + own.x + last.x) / 2;
      if (own.start > last.start) break;
    }
    lowest.push_back(own);
  }
  for (std::int64_t i = count - 1; i >= 0 && !lowest.empty(); --i) {
    const double x = static_cast<double>(i) * spacing;
    while (lowest.back().start > x) lowest.pop_back();
    squares[i * stride] = static_cast<float>(lowest.back().height + (x - lowest.back().x) * (x - lowest.back().x));
  }
}

void spread(Skinning& squares, const Affine& index_to_world) {
  std::int64_t stride = squares.bones;
  for (int axis = 0; axis < 3; stride *= squares.size[axis++]) {
    const std::int64_t count = squares.size[axis];
    const double spacing = norm(index_to_world.axes[axis]) / index_to_world.shortest_axis();
    tbb::parallel_for(std::int64_t{0}, std::ssize(squares.weights) / count, [&](std::int64_t line) {
      spread_along(&squares.weights[line / stride * stride * count + line % stride], count, stride, spacing);
    });
  }
}

void squares_to_weights(std::span<float> node) {
  constexpr float farthest = 3;
  const float least = std::ranges::min(node);
  float sum = 0;
  for (float& each : node) {
    const float nearness = each == least ? 1 : std::sqrt(least / each), above = std::max(nearness - 1 / farthest, 0.0F);
    sum += each = above * above;
  }
  for (float& each : node) each /= sum;
}

}  // namespace

std::string span_text(const Affine& index_to_world, const Size3& size) {
  const Vec3d first = index_to_world.origin, last = index_to_world.point(last_node(size));
  return fmt::format("({:.4g}, {:.4g}, {:.4g}) to ({:.4g}, {:.4g}, {:.4g})", first.x, first.y, first.z, last.x, last.y,
                     last.z);
}

Skinning weights_from_labels(const LabelMap& labels, int bones, const PlacedVolume& volume) {
  const PlacedVolume grid = volume.regridded(weights_size(volume.size, bones), 1);
  const Array<std::int16_t> owners = owners_of(labels, grid);
  Skinning skinning{grid.size, bones, Array<float>(owners.size() * bones, nowhere)};
  for (std::size_t node = 0; node < owners.size(); ++node) {
    if (owners[node] >= 0) skinning.weights[node * bones + owners[node]] = 0;
  }
  spread(skinning, grid.index_to_world);
  for (int bone = 0; bone < bones; ++bone) {
    if (skinning.weights[bone] < nowhere) continue;
    throw InputError(
        "deformation.bones[{}].label: no node of the volume is in that bone. The labels span {} and the volume {}; "
        "if they should lie on each other, save the labels with the volume's geometry",
        bone, span_text(labels.index_to_world, labels.size), span_text(volume.index_to_world, volume.size));
  }
  tbb::parallel_for(std::size_t{0}, owners.size(), [&](std::size_t node) {
    squares_to_weights(std::span(skinning.weights).subspan(node * bones, bones));
  });
  return skinning;
}

}  // namespace diffdvr
