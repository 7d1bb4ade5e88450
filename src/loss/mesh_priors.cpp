#include "loss/mesh_priors.hpp"

#include <algorithm>

namespace diffdvr {
namespace {

struct Vertices {
  std::span<const double> numbers;
  std::span<double> gradient;

  std::size_t size() const { return numbers.size() / 3; }
  Vec3d operator[](std::size_t vertex) const {
    return {numbers[3 * vertex], numbers[3 * vertex + 1], numbers[3 * vertex + 2]};
  }
  void add(std::size_t vertex, const Vec3d& term) const {
    for (int axis = 0; axis < 3 && !gradient.empty(); ++axis) gradient[3 * vertex + axis] += term[axis];
  }
};

double laplacian(double weight, std::span<const Edge> edges, const Vertices& vertices) {
  std::vector<Vec3d> offsets(vertices.size());
  std::vector<double> neighbours(vertices.size());
  for (const Edge& edge : edges) {
    for (const auto& [own, other] : {std::pair(edge.from, edge.to), std::pair(edge.to, edge.from)}) {
      offsets[own] = offsets[own] + vertices[own] - vertices[other];
      ++neighbours[own];
    }
  }
  const double share = weight / static_cast<double>(vertices.size());
  double sum = 0;
  for (std::size_t vertex = 0; vertex < offsets.size(); ++vertex) {
    offsets[vertex] = offsets[vertex] / (neighbours[vertex] * neighbours[vertex]);
    sum += dot(offsets[vertex], offsets[vertex]) * neighbours[vertex] * neighbours[vertex];
  }
  for (const Edge& edge : edges) {
    const Vec3d pull = (offsets[edge.from] - offsets[edge.to]) * (2 * share);
    vertices.add(edge.from, pull);
    vertices.add(edge.to, -pull);
  }
  return share * sum;
}

/// The perpendiculars from an edge to its two wings make the angle that its products with them do.
double flatten(double weight, std::span<const Edge> edges, const Vertices& vertices) {
  const double share =
      weight / static_cast<double>(std::max<std::int64_t>(std::ranges::count(edges, 2, &Edge::faces), 1));
  double sum = 0;
  for (const Edge& edge : edges) {
    if (edge.faces != 2) continue;
    const Vec3d start = vertices[edge.from], run = vertices[edge.to] - start;
    const std::array arms{vertices[edge.wings[0]] - start, vertices[edge.wings[1]] - start};
    const std::array normals{cross(run, arms[0]), cross(run, arms[1])};
    if (norm(normals[0]) * norm(normals[1]) == 0) continue;
    const double cosine = dot(unit(normals[0]), unit(normals[1]));
    sum += (1 + cosine) * (1 + cosine);
    for (int side = 0; side < 2; ++side) {
      const Vec3d d_normal =
          (unit(normals[1 - side]) - unit(normals[side]) * cosine) * (2 * share * (1 + cosine) / norm(normals[side]));
      const Vec3d d_run = cross(arms[side], d_normal), d_arm = cross(d_normal, run);
      vertices.add(edge.to, d_run);
      vertices.add(edge.wings[side], d_arm);
      vertices.add(edge.from, -(d_run + d_arm));
    }
  }
  return share * sum;
}

}  // namespace

double add_mesh_prior(const Objective& weights, std::span<const Edge> edges, std::span<const double> vertices,
                      std::span<double> gradient) {
  return (weights.laplacian == 0 ? 0 : laplacian(weights.laplacian, edges, {vertices, gradient})) +
         (weights.flatten == 0 ? 0 : flatten(weights.flatten, edges, {vertices, gradient}));
}

double add_mesh_prior(const Objective& weights, const Scene& scene, const std::string& name,
                      std::span<const double> values, std::span<double> gradient) {
  if (name != "vertices") return 0;
  return add_mesh_prior(weights, edges_of(all_triangles(scene.meshes)), values, gradient);
}

}  // namespace diffdvr
