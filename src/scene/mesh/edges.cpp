#include "scene/mesh/edges.hpp"

#include <algorithm>

namespace diffdvr {
namespace {

std::pair<int, int> ends(const Edge& edge) { return {edge.from, edge.to}; }

/// Its vertices are the corners of three golden rectangles, and its faces the triples of them that lie 2 apart.
Mesh icosahedron() {
  Mesh mesh;
  for (int i = 0; i < 12; ++i) {
    Vec3d& vertex = mesh.vertices.emplace_back();
    vertex[i / 4] = i % 2 == 0 ? 1 : -1;
    vertex[(i / 4 + 1) % 3] = i % 4 < 2 ? std::numbers::phi : -std::numbers::phi;
  }
  const auto are_near = [&](int a, int b) { return norm(mesh.vertices[a] - mesh.vertices[b]) < 2.1; };
  for (int code = 0; code < 12 * 12 * 12; ++code) {
    const int a = code / 144, b = code / 12 % 12, c = code % 12;
    const bool faces_out = dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) > 1;
    if (a < b && a < c && faces_out && are_near(a, b) && are_near(b, c) && are_near(c, a))
      mesh.triangles.push_back({a, b, c});
  }
  mesh.colors.assign(mesh.vertices.size(), {1, 1, 1});
  return mesh;
}

}  // namespace

std::vector<Edge> edges_of(std::span<const Triangle> triangles) {
  std::vector<Edge> sides, edges;
  for (const Triangle& triangle : triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const auto [from, to] = std::minmax(triangle[(corner + 1) % 3], triangle[(corner + 2) % 3]);
      sides.push_back({from, to, 1, {triangle[corner]}});
    }
  }
  std::ranges::stable_sort(sides, {}, ends);
  for (const Edge& side : sides) {
    if (edges.empty() || ends(edges.back()) != ends(side)) {
      edges.push_back(side);
    } else if (++edges.back().faces == 2) {
      edges.back().wings[1] = side.wings[0];
    }
  }
  return edges;
}

Mesh subdivided(const Mesh& mesh) {
  const std::vector<Edge> edges = edges_of(mesh.triangles);
  Mesh fine{.vertices = mesh.vertices, .colors = mesh.colors};
  for (const Edge& edge : edges) {
    fine.vertices.push_back((mesh.vertices[edge.from] + mesh.vertices[edge.to]) / 2);
    fine.colors.push_back((mesh.colors[edge.from] + mesh.colors[edge.to]) / 2);
  }
  const auto middle = [&](int a, int b) {
    const auto edge = std::ranges::lower_bound(edges, std::pair(std::min(a, b), std::max(a, b)), {}, ends);
    return static_cast<int>(std::ssize(mesh.vertices) + (edge - edges.begin()));
  };
  for (const auto [a, b, c] : mesh.triangles) {
    const int ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
    fine.triangles.insert(fine.triangles.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
  }
  return fine;
}

Mesh sphere_mesh(const Vec3d& center, double radius, int subdivisions) {
  Mesh mesh = icosahedron();
  for (int level = 0; level < subdivisions; ++level) {
    mesh = subdivided(mesh);
    for (Vec3d& vertex : mesh.vertices) vertex = unit(vertex) * std::hypot(1, std::numbers::phi);
  }
  for (Vec3d& vertex : mesh.vertices) vertex = center + unit(vertex) * radius;
  return mesh;
}

}  // namespace diffdvr
