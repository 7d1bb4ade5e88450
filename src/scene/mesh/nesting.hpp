// Which closed shells of a mesh lie in which.
#pragma once

#include <vector>

#include "io/mesh/mesh.hpp"

namespace diffdvr {

struct Shell {
  std::vector<int> triangles;
  double volume = 0;  ///< of all that it encloses
};

/// Those for which the smallest shell that wholly holds them is solid. They may touch it at edges and corners.
std::vector<Shell> cavities(const Mesh& mesh, std::vector<Shell> shells);

}  // namespace diffdvr
