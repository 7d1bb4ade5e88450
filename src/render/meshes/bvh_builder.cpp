#include "render/meshes/bvh_builder.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

#include "kernels/math/vec.hpp"

namespace diffdvr {
namespace {

struct Bounds {
  std::array<float, 3> low{no_hit, no_hit, no_hit}, high{-no_hit, -no_hit, -no_hit};

  void include(const Bounds& other) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
  float middle(int axis) const { return (low[axis] + high[axis]) / 2; }
  double half_area() const {
    const double x = high[0] - low[0], y = high[1] - low[1], z = high[2] - low[2];
    return x * y + y * z + z * x;
  }
};

struct Item {
  Bounds bounds;
  int face;
};

struct Bin {
  Bounds bounds;
  int count = 0;

  void include(const Bin& other) {
    bounds.include(other.bounds);
    count += other.count;
  }
  double cost() const { return bounds.half_area() * count; }
};

/// Equal bins over the middles of some items, along each axis.
class Binning {
 public:
  static constexpr int count = 12;

  explicit Binning(std::span<const Item> items) {
    for (const Item& item : items) {
      const std::array middle{item.bounds.middle(0), item.bounds.middle(1), item.bounds.middle(2)};
      middles_.include({middle, middle});
    }
    for (int axis = 0; axis < 3; ++axis)
      scales_[axis] = count / std::max(middles_.high[axis] - middles_.low[axis], 1e-30F);
  }

  int of(const Item& item, int axis) const {
    return static_cast<int>(std::min(count - 1.0F, (item.bounds.middle(axis) - middles_.low[axis]) * scales_[axis]));
  }

 private:
  Bounds middles_;
  std::array<float, 3> scales_{};
};

/// Reorders the items, and returns how many go to the first child: 0 if no plane parts them.
std::size_t split(std::span<Item> items) {
  const Binning binning(items);
  std::array<std::array<Bin, Binning::count>, 3> bins;
  for (const Item& item : items) {
    for (int axis = 0; axis < 3; ++axis) bins[axis][binning.of(item, axis)].include({item.bounds, 1});
  }
  double least = std::numeric_limits<double>::infinity();
  int best_axis = 0, best_bin = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::array<Bin, Binning::count> after = bins[axis];
    for (int bin = Binning::count - 2; bin > 0; --bin) after[bin].include(after[bin + 1]);
    Bin before;
    for (int bin = 1; bin < Binning::count; ++bin) {
      before.include(bins[axis][bin - 1]);
      const double cost = before.cost() + after[bin].cost();
      if (before.count > 0 && after[bin].count > 0 && cost < least)
        std::tie(least, best_axis, best_bin) = std::tuple(cost, axis, bin);
    }
  }
  const auto goes_first = [&](const Item& item) { return binning.of(item, best_axis) < best_bin; };
  return std::ranges::partition(items, goes_first).begin() - items.begin();
}

std::vector<Item> items_of(std::span<const Triple<float>> vertices, std::span<const Triple<int>> faces) {
  std::vector<Item> items(faces.size());
  for (int face = 0; face < std::ssize(faces); ++face) {
    items[face].face = face;
    for (int corner = 0; corner < 3; ++corner) {
      const auto [x, y, z] = vertices[vec3<int>(faces[face])[corner]];
      items[face].bounds.include({{x, y, z}, {x, y, z}});
    }
  }
  return items;
}

}  // namespace

BvhLayout lay_out_bvh(std::span<const Triple<float>> vertices, std::span<const Triple<int>> faces) {
  constexpr std::size_t free_levels = BvhNode::max_depth - 24;  // halving any number of faces takes no more
  std::vector<Item> items = items_of(vertices, faces);
  BvhLayout layout;
  for (std::vector<std::span<Item>> level{items}; !level.empty();) {
    std::vector<std::size_t> firsts(level.size());
    tbb::parallel_for(std::size_t{0}, level.size(), [&](std::size_t i) {
      if (level[i].size() > BvhNode::max_leaf && layout.level_ends.size() < free_levels) firsts[i] = split(level[i]);
    });
    const int end = layout.level_ends.emplace_back(static_cast<int>(layout.nodes.size() + level.size()));
    std::vector<std::span<Item>> next;
    for (std::size_t i = 0; i < level.size(); ++i) {
      const auto count = static_cast<int>(level[i].size()), first = static_cast<int>(level[i].data() - items.data());
      const bool is_leaf = count <= BvhNode::max_leaf;
      layout.nodes.push_back({.content = is_leaf ? BvhNode::leaf(first, count) : end + static_cast<int>(next.size())});
      const std::size_t part = firsts[i] == 0 ? count / 2 : firsts[i];
      if (!is_leaf) next.insert(next.end(), {level[i].first(part), level[i].subspan(part)});
    }
    level = std::move(next);
  }
  for (const Item& item : items) layout.triangles.push_back({.face = item.face});
  return layout;
}

}  // namespace diffdvr
