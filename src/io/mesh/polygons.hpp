// What a mesh's file holds before it is checked, and the one way from that to a `Mesh`.
#pragma once

#include "io/mesh/mesh_file.hpp"

namespace diffdvr {

struct FileMaterial {
  Vec3<float> color{1, 1, 1};
  std::filesystem::path texture;  ///< empty if it has none, or if that is embedded
  int image = -1;                 ///< in `Polygons::images`
  /// Its texture's coordinates are offset + scale × uv.
  std::array<float, 2> scale{1, 1}, offset{0, 0};
};

struct Polygons {
  std::vector<Vec3d> vertices;
  std::vector<Vec3<float>> colors;       ///< one for each vertex, or none
  std::vector<int> sizes;                ///< how many corners each polygon has
  std::vector<int> corners;              ///< the vertex of each
  std::vector<std::array<float, 2>> uv;  ///< one for each corner, or none; NaN where a polygon has none
  std::vector<int> materials;            ///< for each polygon, one of `palette` or -1; or none
  std::vector<FileMaterial> palette;
  std::vector<std::string> images;  ///< embedded PNG or JPEG files
  std::vector<std::filesystem::path> files;
  std::vector<std::string> warnings;
};

/// Checks, triangulates, joins, and reads the textures that are in use.
Mesh to_mesh(Polygons polygons, MeshColors colors);

}  // namespace diffdvr
