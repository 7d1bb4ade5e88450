// Closed meshes that are wound rightly, to test against.
#pragma once

#include <map>
#include <random>
#include <set>

#include "io/mesh/mesh.hpp"

namespace diffdvr::test {

/// Joins equal vertices, as reading a file does.
class Solids {
 public:
  void add_triangle(const Vec3d& a, const Vec3d& b, const Vec3d& c) {
    mesh.triangles.push_back({vertex(a), vertex(b), vertex(c)});
  }

  /// Of a box, facing down or up that axis. Opposite faces are cut along different diagonals.
  void add_face(const Vec3d& low, const Vec3d& high, int axis, bool is_upper) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    std::array<Vec3d, 4> ring{low, low, low, low};
    ring[1][u] = ring[2][u] = high[u];
    ring[2][v] = ring[3][v] = high[v];
    for (Vec3d& corner : ring) corner[axis] = is_upper ? high[axis] : low[axis];
    if (!is_upper) ring = {ring[3], ring[2], ring[1], ring[0]};
    add_triangle(ring[0], ring[1], ring[2]);
    add_triangle(ring[0], ring[2], ring[3]);
  }

  void add_box(const Vec3d& low, const Vec3d& high, bool is_cavity = false) {
    for (int face = 0; face < 6; ++face) add_face(low, high, face / 2, face % 2 == 1);
    for (auto each = mesh.triangles.end() - 12; is_cavity && each != mesh.triangles.end(); ++each)
      std::swap((*each)[1], (*each)[2]);
  }

  void add_cube(const Vec3d& centre, double radius, bool is_cavity = false) {
    add_box(centre - Vec3d{radius, radius, radius}, centre + Vec3d{radius, radius, radius}, is_cavity);
  }

  void add_octahedron(const Vec3d& centre, double radius) {
    for (int i = 0; i < 8; ++i) {
      const Vec3d way{i & 1 ? radius : -radius, i & 2 ? radius : -radius, i & 4 ? radius : -radius};
      Vec3d x{way.x, 0, 0}, y{0, way.y, 0};
      if (way.x * way.y * way.z < 0) std::swap(x, y);
      add_triangle(centre + x, centre + y, centre + Vec3d{0, 0, way.z});
    }
  }

  using Voxels = std::set<std::array<int, 3>>;

  /// The faces between these unit cubes and all others.
  void add_voxels(const Voxels& voxels) {
    for (const auto& voxel : voxels) {
      const Vec3d low{voxel[0] - 0.5, voxel[1] - 0.5, voxel[2] - 0.5};
      for (int face = 0; face < 6; ++face) {
        auto neighbour = voxel;
        neighbour[face / 2] += face % 2 == 1 ? 1 : -1;
        if (!voxels.contains(neighbour)) add_face(low, low + Vec3d{1, 1, 1}, face / 2, face % 2 == 1);
      }
    }
  }

  Mesh mesh;

 private:
  int vertex(const Vec3d& point) {
    const auto [place, is_new] = known_.try_emplace({point.x, point.y, point.z}, static_cast<int>(known_.size()));
    if (is_new) mesh.vertices.push_back(point);
    return place->second;
  }

  std::map<std::array<double, 3>, int> known_;
};

inline Solids::Voxels random_voxels(int side, unsigned percent, unsigned seed) {
  std::mt19937 random(seed);
  Solids::Voxels voxels;
  for (int i = 0; i < side * side * side; ++i) {
    if (random() % 100 < percent) voxels.insert({i % side, i / side % side, i / side / side});
  }
  return voxels;
}

/// Turned about no axis of the grid, and rounded as a file would.
inline Mesh tilted(Mesh mesh, const Vec3d& shift = {}) {
  const Affine turn{{{{2. / 7, 3. / 7, 6. / 7}, {6. / 7, 2. / 7, -3. / 7}, {-3. / 7, 6. / 7, -2. / 7}}}, shift};
  for (Vec3d& vertex : mesh.vertices) vertex = vec3<double>(vec3<float>(turn.point(vertex)));
  return mesh;
}

}  // namespace diffdvr::test
