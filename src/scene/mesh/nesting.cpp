#include "scene/mesh/nesting.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <span>

namespace diffdvr {
namespace {

using Corners = std::array<Vec3d, 3>;

constexpr double far = std::numeric_limits<double>::infinity();

struct Extent {
  Vec3d low{far, far, far}, high{-far, -far, -far};

  void add(const Extent& other) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
  /// Whether it starts no later than `from`, and ends no sooner than `to`.
  bool spans(const Vec3d& from, const Vec3d& to) const {
    return low.x <= from.x && low.y <= from.y && low.z <= from.z && to.x <= high.x && to.y <= high.y && to.z <= high.z;
  }
};

Extent extent_of(const Corners& corners) {
  Extent extent;
  for (const Vec3d& corner : corners) extent.add({corner, corner});
  return extent;
}

/// A balanced tree of boxes: each range has its node in the middle.
class ExtentTree {
 public:
  explicit ExtentTree(const std::vector<Extent>& extents) {
    for (int i = 0; i < std::ssize(extents); ++i) nodes_.push_back({extents[i], {}, i});
    build(nodes_);
  }

  /// Calls `action` with the index of each box that spans the two points. It meets a box if it spans from that one's
  /// high corner to its low one.
  void visit(const Vec3d& from, const Vec3d& to, const std::function<void(int)>& action) const {
    visit(nodes_, from, to, action);
  }

 private:
  struct Node {
    Extent own, all;
    int index = 0;
  };

  static void build(std::span<Node> nodes) {
    if (nodes.empty()) return;
    Extent all, lows;
    for (const Node& node : nodes) {
      all.add(node.own);
      lows.add({node.own.low, node.own.low});
    }
    const Vec3d spread = lows.high - lows.low;
    const int axis = spread.x >= std::max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
    const std::size_t middle = nodes.size() / 2;
    std::ranges::nth_element(nodes, nodes.begin() + middle, {}, [&](const Node& node) { return node.own.low[axis]; });
    nodes[middle].all = all;
    build(nodes.first(middle));
    build(nodes.subspan(middle + 1));
  }

  static void visit(std::span<const Node> nodes, const Vec3d& from, const Vec3d& to,
                    const std::function<void(int)>& action) {
    const std::size_t middle = nodes.size() / 2;
    if (nodes.empty() || !nodes[middle].all.spans(from, to)) return;
    if (nodes[middle].own.spans(from, to)) action(nodes[middle].index);
    visit(nodes.first(middle), from, to, action);
    visit(nodes.subspan(middle + 1), from, to, action);
  }

  std::vector<Node> nodes_;
};

Vec3d normal_of(const Corners& t) { return cross(t[1] - t[0], t[2] - t[0]); }

/// Off the centre, so that rays from it seldom meet the edges of a regular mesh.
Vec3d point_in(const Corners& t) { return t[0] + (t[1] - t[0]) * 0.3041 + (t[2] - t[0]) * 0.3679; }

/// Whether the ray from `p` along +x meets the triangle. Both triangles of an edge reckon it alike, so none slips
/// through.
bool is_hit(const Corners& t, const Vec3d& p) {
  bool is_in = false;
  for (int i = 0; i < 3; ++i) {
    const auto [a, b] = std::ranges::minmax(t[i], t[(i + 1) % 3], {}, &Vec3d::y);
    if (a.y <= p.y && p.y < b.y && (p.z - a.z) * (b.y - a.y) < (b.z - a.z) * (p.y - a.y)) is_in = !is_in;
  }
  const Vec3d normal = normal_of(t);
  return is_in && dot(normal, t[0] - p) * normal.x > 0;
}

/// Two triangles meet unless their shadows on one of these axes lie apart.
bool meet(const Corners& a, const Corners& b) {
  const auto parts = [&](const Vec3d& axis) {
    const auto along = [&](const Vec3d& point) { return dot(axis, point - a[0]); };
    const auto [a_low, a_high] = std::minmax({along(a[0]), along(a[1]), along(a[2])});
    const auto [b_low, b_high] = std::minmax({along(b[0]), along(b[1]), along(b[2])});
    return a_high < b_low || b_high < a_low;
  };
  const Vec3d a_normal = normal_of(a), b_normal = normal_of(b);
  if (parts(a_normal) || parts(b_normal)) return false;
  for (int i = 0; i < 3; ++i) {
    const Vec3d a_edge = a[(i + 1) % 3] - a[i], b_edge = b[(i + 1) % 3] - b[i];
    if (parts(cross(a_normal, a_edge)) || parts(cross(b_normal, b_edge))) return false;
    for (int j = 0; j < 3; ++j) {
      if (parts(cross(a_edge, b[(j + 1) % 3] - b[j]))) return false;
    }
  }
  return true;
}

/// A shell, as one that may hold others or lie in them.
class Solid {
 public:
  Solid(const Mesh& mesh, const Shell& shell) {
    for (const int triangle : shell.triangles) {
      const auto& [a, b, c] = mesh.triangles[triangle];
      const Corners corners{mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]};
      extent_.add(extent_of(corners));
      if (normal_of(corners) != Vec3d{}) triangles_.push_back(corners);
    }
  }

  const Extent& extent() const { return extent_; }

  bool holds(const Solid& other) {
    if (other.triangles_.empty() || !holds(point_in(other.triangles_[0]))) return false;
    return std::ranges::none_of(other.triangles_, [&](const Corners& triangle) { return is_left_by(triangle); });
  }

 private:
  const ExtentTree& tree() {
    if (tree_) return *tree_;
    std::vector<Extent> extents(triangles_.size());
    std::ranges::transform(triangles_, extents.begin(), extent_of);
    return tree_.emplace(extents);
  }

  bool holds(const Vec3d& point) {
    bool is_in = false;
    tree().visit({far, point.y, point.z}, point, [&](int i) { is_in ^= is_hit(triangles_[i], point); });
    return is_in;
  }

  /// The triangle is shrunk a little, so that to touch at an edge is not to cross. Its shell may still pass through
  /// just there, so a triangle near the surface must itself be inside.
  bool is_left_by(Corners triangle) {
    const Extent around = extent_of(triangle);
    const Vec3d middle = point_in(triangle);
    for (Vec3d& corner : triangle) corner = corner + (middle - corner) * 1e-3;
    bool is_near = false, is_met = false;
    tree().visit(around.high, around.low, [&](int i) {
      is_near = true;
      is_met = is_met || meet(triangle, triangles_[i]);
    });
    return is_met || (is_near && !holds(middle));
  }

  std::vector<Corners> triangles_;  ///< those with an area
  Extent extent_;
  std::optional<ExtentTree> tree_;
};

/// The last solid before `inner` that holds it, or -1.
int holder_of(int inner, std::vector<Solid>& solids, const ExtentTree& tree) {
  if (inner > 0 && solids[inner - 1].extent().spans(solids[inner].extent().low, solids[inner].extent().high) &&
      solids[inner - 1].holds(solids[inner]))
    return inner - 1;  // which spares the layers of an onion from listing each other
  std::vector<int> around;
  tree.visit(solids[inner].extent().low, solids[inner].extent().high, [&](int outer) {
    if (outer < inner - 1) around.push_back(outer);
  });
  std::ranges::sort(around, std::greater());
  const auto found = std::ranges::find_if(around, [&](int outer) { return solids[outer].holds(solids[inner]); });
  return found == around.end() ? -1 : *found;
}

}  // namespace

std::vector<Shell> cavities(const Mesh& mesh, std::vector<Shell> shells) {
  if (shells.size() < 2) return {};
  std::ranges::stable_sort(shells, std::greater(), &Shell::volume);
  std::vector<Solid> solids;
  std::vector<Extent> extents;
  extents.reserve(shells.size());
  for (const Shell& shell : shells) extents.push_back(solids.emplace_back(mesh, shell).extent());
  const ExtentTree tree(extents);
  std::vector<bool> is_cavity(shells.size());
  std::vector<Shell> found;
  for (int i = 0; i < std::ssize(shells); ++i) {
    const int holder = holder_of(i, solids, tree);
    is_cavity[i] = holder >= 0 && !is_cavity[holder];
    if (is_cavity[i]) found.push_back(std::move(shells[i]));
  }
  return found;
}

}  // namespace diffdvr
