// From a closed mesh to voxels: how much of each node's cell lies inside it.
#pragma once

#include <span>

#include "io/mesh/mesh.hpp"

namespace diffdvr {

/// Adds to each node of `shares`, [z, y, x], the share of the unit cube about it that lies inside the triangles. Their
/// vertices are in node indices, and they are closed and wound outward there. Cells that no triangle enters get a whole
/// number: 0 or 1, or more where shells overlap. The bits do not depend on the number of threads.
void add_cell_shares(std::span<const Vec3d> vertices, std::span<const Triangle> triangles, const Size3& size,
                     std::span<float> shares);

}  // namespace diffdvr
