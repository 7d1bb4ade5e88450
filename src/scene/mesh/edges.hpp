// A mesh's edges, and what is made by splitting them.
#pragma once

#include <span>

#include "io/mesh/mesh.hpp"

namespace diffdvr {

struct Edge {
  int from, to;              ///< the first is the lower
  int faces;                 ///< that meet in it
  std::array<int, 2> wings;  ///< the third vertices of the first two
};

/// In rising order.
std::vector<Edge> edges_of(std::span<const Triangle> triangles);

/// With each triangle cut in four. It must have no materials.
Mesh subdivided(const Mesh& mesh);

/// A white icosahedron, subdivided so many times and blown up.
Mesh sphere_mesh(const Vec3d& center, double radius, int subdivisions);

}  // namespace diffdvr
