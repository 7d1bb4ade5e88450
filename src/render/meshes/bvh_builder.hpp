// Sorts triangles into a bounding volume hierarchy. The device fits the boxes, and again whenever the vertices move.
#pragma once

#include <span>
#include <vector>

#include "kernels/mesh/view.hpp"

namespace diffdvr {

struct BvhLayout {
  std::vector<BvhNode> nodes;  ///< level by level from the root, with their `content` alone
  std::vector<int> level_ends;
  std::vector<LeafTriangle> triangles;  ///< with their `face` alone
};

/// Splits by the surface area heuristic, as in Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies",
/// 2007. The result does not depend on the number of threads.
BvhLayout lay_out_bvh(std::span<const Triple<float>> vertices, std::span<const Triple<int>> faces);

}  // namespace diffdvr
