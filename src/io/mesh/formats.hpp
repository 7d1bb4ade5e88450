// A reader for each format of meshes, and the checks of what the libraries would take in silence. The errors do not
// name the mesh's file.
#pragma once

#include <string_view>

#include "io/mesh/polygons.hpp"

namespace diffdvr {

struct MeshSource {
  std::filesystem::path path;
  std::string_view bytes;
  MeshColors colors = MeshColors::read;
};

Polygons read_obj(const MeshSource& source);
Polygons read_stl(const MeshSource& source);
Polygons read_ply(const MeshSource& source);
Polygons read_gltf(const MeshSource& source);
Polygons read_glb(const MeshSource& source);

/// The lines of an OBJ file that count, checked, and in the one spelling that tinyobjloader reads rightly.
struct PlainObj {
  std::string text;
  std::vector<int> sizes;              ///< of the polygons; older versions of the library count to 255
  std::vector<std::string> libraries;  ///< what follows each `mtllib`
};

PlainObj plain_obj(std::string_view text);

/// The same for STL and Assimp.
std::string plain_stl(std::string_view bytes);

}  // namespace diffdvr
