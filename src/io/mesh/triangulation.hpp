// Cutting a polygon into triangles.
#pragma once

#include <span>
#include <vector>

#include "io/mesh/mesh.hpp"

namespace diffdvr {

/// Two triangles fewer than it has corners, wound as it is. It may be concave, and need not be quite flat. A convex one
/// gives the fan about its first corner; so does what is left of one that crosses itself.
std::vector<Triangle> triangulate(std::span<const Vec3d> outline);

}  // namespace diffdvr
