#include "scene/placed_mesh.hpp"

#include <algorithm>
#include <numeric>

namespace diffdvr {
namespace {

template <class T>
std::vector<float> flattened(std::span<const PlacedMesh> meshes, std::vector<Vec3<T>> Mesh::* member) {
  std::vector<float> floats;
  for (const PlacedMesh& placed : meshes) {
    for (const Vec3<T>& each : *placed.mesh.*member)
      floats.insert(floats.end(), {static_cast<float>(each.x), static_cast<float>(each.y), static_cast<float>(each.z)});
  }
  return floats;
}

/// Takes them from the front of `floats`, if there are any.
template <class T>
void refill(std::vector<Vec3<T>>& triples, std::span<const float>& floats) {
  if (floats.empty()) return;
  for (Vec3<T>& each : triples) {
    each = {floats[0], floats[1], floats[2]};
    floats = floats.subspan(3);
  }
}

}  // namespace

Vec3d PlacedMesh::centroid() const {
  return std::accumulate(mesh->vertices.begin(), mesh->vertices.end(), Vec3d{}) /
         static_cast<double>(mesh->vertices.size());
}

PlacedMesh PlacedMesh::moved(const Affine& motion) const {
  Mesh copy = *mesh;
  for (Vec3d& vertex : copy.vertices) vertex = motion.point(vertex);
  return {std::make_shared<const Mesh>(std::move(copy)), motion * file_to_world, opacity, absorption};
}

std::vector<Triangle> all_triangles(std::span<const PlacedMesh> meshes) {
  std::vector<Triangle> triangles;
  int first = 0;
  for (const PlacedMesh& placed : meshes) {
    for (const auto [a, b, c] : placed.mesh->triangles) triangles.push_back({first + a, first + b, first + c});
    first += static_cast<int>(placed.mesh->vertices.size());
  }
  return triangles;
}

std::vector<float> all_vertices(std::span<const PlacedMesh> meshes) { return flattened(meshes, &Mesh::vertices); }
std::vector<float> all_colors(std::span<const PlacedMesh> meshes) { return flattened(meshes, &Mesh::colors); }

std::int64_t vertex_count(std::span<const PlacedMesh> meshes) {
  std::int64_t count = 0;
  for (const PlacedMesh& placed : meshes) count += std::ssize(placed.mesh->vertices);
  return count;
}

std::int64_t triangle_count(std::span<const PlacedMesh> meshes) {
  std::int64_t count = 0;
  for (const PlacedMesh& placed : meshes) count += std::ssize(placed.mesh->triangles);
  return count;
}

std::vector<PlacedMesh> with_vertices(std::vector<PlacedMesh> meshes, std::span<const float> vertices,
                                      std::span<const float> colors) {
  for (PlacedMesh& placed : meshes) {
    Mesh copy = *placed.mesh;
    refill(copy.vertices, vertices);
    refill(copy.colors, colors);
    placed.mesh = std::make_shared<const Mesh>(std::move(copy));
  }
  return meshes;
}

PlacedVolume box_about(std::span<const PlacedMesh> meshes) {
  std::vector<Vec3d> corners;
  for (const PlacedMesh& placed : meshes) {
    const Box own = bounds_of(placed.mesh->vertices);
    corners.insert(corners.end(), {own.min, own.min + own.size});
  }
  const Box box = bounds_of(corners);
  const double least = norm(box.size) == 0 ? 1 : norm(box.size) / 20;  // a flat mesh needs a box too
  Affine map;
  for (int axis = 0; axis < 3; ++axis) map.axes[axis][axis] = std::max(box.size[axis], least);
  map.origin = box.min + (box.size - map.vector(Vec3d{1, 1, 1})) / 2;
  return {.size = {2, 2, 2},
          .voxels = Array<float>(8, 0.0F),
          .index_to_world = map,
          .index_to_file = map,
          .is_stand_in = true};
}

}  // namespace diffdvr
