// Triangles, as a file has them.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "core/image.hpp"

namespace diffdvr {

using Triangle = std::array<int, 3>;

/// What a triangle's material multiplies the colours of its vertices by.
struct Material {
  Vec3<float> color{1, 1, 1};
  int texture = -1;  ///< in `Mesh::textures`, or none
  /// Of its corners. (0, 0) is the top left corner of the texture, (1, 1) the bottom right, and the texture repeats.
  std::array<std::array<float, 2>, 3> uv{};
};

/// Its vertices are finite, no two are equal, and each is used. No triangle repeats a vertex, or another triangle.
struct Mesh {
  std::vector<Vec3d> vertices;
  std::vector<Triangle> triangles;
  std::vector<Vec3<float>> colors;  ///< one for each vertex
  std::vector<Material> materials;  ///< one for each triangle; none if `colors` say it all
  std::vector<Image> textures;
  std::vector<std::filesystem::path> files;  ///< all that were read for it
  std::vector<std::string> warnings;
};

}  // namespace diffdvr
