#include "scene/mesh/orientation.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "scene/mesh/nesting.hpp"

namespace diffdvr {
namespace {

/// One triangle's side of an edge.
struct Side {
  int low = 0, high = 0;  ///< the edge's vertices
  int triangle = 0;
  bool is_rising = false;  ///< whether the triangle goes from `low` to `high`

  auto operator<=>(const Side&) const = default;
};

using Edge = std::span<const Side>;

std::vector<Side> sorted_sides(const std::vector<Triangle>& triangles) {
  std::vector<Side> sides;
  sides.reserve(3 * triangles.size());
  for (int triangle = 0; triangle < std::ssize(triangles); ++triangle) {
    for (int i = 0; i < 3; ++i) {
      const int from = triangles[triangle][i], to = triangles[triangle][(i + 1) % 3];
      sides.push_back({std::min(from, to), std::max(from, to), triangle, from < to});
    }
  }
  tbb::parallel_sort(sides);
  return sides;
}

std::vector<Edge> edges_of(const std::vector<Side>& sides) {
  std::vector<Edge> edges;
  for (auto first = sides.begin(), end = first; first != sides.end(); first = end) {
    while (end != sides.end() && end->low == first->low && end->high == first->high) ++end;
    edges.emplace_back(first, end);
  }
  return edges;
}

/// Sets of triangles that are wound alike once some are turned: a union-find whose links say whether to turn.
class Patches {
 public:
  struct Link {
    int root = 0;
    bool is_turned = false;
  };

  explicit Patches(std::size_t triangles) : links_(triangles), ranks_(triangles) {
    for (int i = 0; i < std::ssize(links_); ++i) links_[i].root = i;
  }

  Link find(int triangle) {
    Link& link = links_[triangle];
    if (link.root == triangle) return link;
    const Link above = find(link.root);
    return link = {above.root, link.is_turned != above.is_turned};
  }

  /// Makes the two run along their edge in opposite ways, unless they are of one patch already.
  void join(const Side& a, const Side& b) {
    int upper = find(a.triangle).root, lower = find(b.triangle).root;
    if (upper == lower) return;
    if (ranks_[upper] < ranks_[lower]) std::swap(upper, lower);
    if (ranks_[upper] == ranks_[lower]) ++ranks_[upper];
    links_[lower] = {upper, rises(a) == rises(b)};
  }

  /// The sides of those patches that do not run along the edge as often one way as the other.
  std::vector<Side> open_sides(Edge edge) {
    const auto root = [&](const Side& side) { return find(side.triangle).root; };
    if (edge.size() == 2 && root(edge[0]) == root(edge[1]) && rises(edge[0]) != rises(edge[1])) return {};
    std::vector<Side> sides(edge.begin(), edge.end()), open;
    std::ranges::stable_sort(sides, {}, root);
    for (auto first = sides.begin(), end = first; first != sides.end(); first = end) {
      int sum = 0;
      for (; end != sides.end() && root(*end) == root(*first); ++end) sum += rises(*end) ? 1 : -1;
      if (sum != 0) open.insert(open.end(), first, end);
    }
    return open;
  }

 private:
  bool rises(const Side& side) { return side.is_rising != find(side.triangle).is_turned; }

  std::vector<Link> links_;
  std::vector<std::uint8_t> ranks_;
};

/// The sides of one edge by their angle about it.
std::vector<std::pair<double, Side>> by_angle(const Mesh& mesh, const std::vector<Side>& sides) {
  const Vec3d origin = mesh.vertices[sides[0].low], axis = unit(mesh.vertices[sides[0].high] - origin);
  const Vec3d u = cross(axis, {0.5377, -0.3047, 0.7809}), v = cross(axis, u);  // along no plane of a grid
  std::vector<std::pair<double, Side>> ring;
  for (const Side& side : sides) {
    const auto is_apex = [&](int vertex) { return vertex != side.low && vertex != side.high; };
    const Vec3d apex = mesh.vertices[*std::ranges::find_if(mesh.triangles[side.triangle], is_apex)] - origin;
    const double angle = std::atan2(dot(apex, v), dot(apex, u));
    ring.emplace_back(std::isnan(angle) ? 0 : angle, side);
  }
  std::ranges::sort(ring);
  return ring;
}

/// About an edge of four or more triangles, solid and empty wedges take turns, so neighbours run in opposite ways. Two
/// that lie on each other are the walls of touching solids: they cancel, in whichever order rounding has put them.
void join_around(const Mesh& mesh, const std::vector<Side>& sides, Patches& patches) {
  constexpr double same_angle = 1e-4;
  const auto ring = by_angle(mesh, sides);
  const Side* previous = nullptr;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    if (i + 1 < ring.size() && ring[i + 1].first - ring[i].first < same_angle) {
      patches.join(ring[i].second, ring[i + 1].second);
      ++i;
    } else {
      if (previous != nullptr) patches.join(*previous, ring[i].second);
      previous = &ring[i].second;
    }
  }
}

/// Joins the triangles into closed shells, and counts the edges at which that fails.
std::int64_t close_shells(const Mesh& mesh, Patches& patches) {
  const std::vector<Side> sides = sorted_sides(mesh.triangles);
  const std::vector<Edge> edges = edges_of(sides);
  if (const auto border = std::ranges::count_if(edges, [](Edge edge) { return edge.size() % 2 == 1; })) return border;
  for (const Edge edge : edges) {
    if (edge.size() == 2) patches.join(edge[0], edge[1]);
  }
  for (const Edge edge : edges) {
    if (const std::vector<Side> open = patches.open_sides(edge); !open.empty()) join_around(mesh, open, patches);
  }
  return std::ranges::count_if(edges, [&](Edge edge) { return !patches.open_sides(edge).empty(); });
}

void turn(Mesh& mesh, int triangle) {
  std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
  if (!mesh.materials.empty()) std::swap(mesh.materials[triangle].uv[1], mesh.materials[triangle].uv[2]);
}

/// Winds the shell away from what it encloses, and measures that.
void wind_outward(Mesh& mesh, Shell& shell) {
  const Vec3d origin = mesh.vertices[mesh.triangles[shell.triangles[0]][0]];
  double volume = 0;
  for (const int triangle : shell.triangles) {
    const auto corner = [&](int i) { return mesh.vertices[mesh.triangles[triangle][i]] - origin; };
    volume += dot(corner(0), cross(corner(1), corner(2))) / 6;
  }
  shell.volume = std::isnan(volume) ? 0 : std::abs(volume);
  if (volume >= 0) return;
  for (const int triangle : shell.triangles) turn(mesh, triangle);
}

std::vector<Shell> outward_shells(Mesh& mesh, Patches& patches) {
  std::vector<Shell> shells;
  std::vector<int> shell_of_root(mesh.triangles.size(), -1);
  for (int triangle = 0; triangle < std::ssize(mesh.triangles); ++triangle) {
    const auto [root, is_turned] = patches.find(triangle);
    if (is_turned) turn(mesh, triangle);
    if (shell_of_root[root] < 0) {
      shell_of_root[root] = static_cast<int>(shells.size());
      shells.emplace_back();
    }
    shells[shell_of_root[root]].triangles.push_back(triangle);
  }
  for (Shell& shell : shells) wind_outward(mesh, shell);
  return shells;
}

}  // namespace

std::int64_t orient_outward(Mesh& mesh) {
  Patches patches(mesh.triangles.size());
  if (const std::int64_t open = close_shells(mesh, patches)) return open;
  for (const Shell& cavity : cavities(mesh, outward_shells(mesh, patches))) {
    for (const int triangle : cavity.triangles) turn(mesh, triangle);
  }
  return 0;
}

}  // namespace diffdvr
