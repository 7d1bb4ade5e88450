// Meshes' materials as the kernels take them, and as plain colours for whoever has no textures.
#pragma once

#include "io/mesh/mesh.hpp"
#include "kernels/mesh/view.hpp"

namespace diffdvr {

struct PackedMaterials {
  std::vector<FaceMaterial> faces;
  std::vector<TextureView> textures;
  std::vector<Rgba<float>> texels;

  /// One for each of its triangles, whether it has any or not.
  void append(const Mesh& mesh);
  /// No factor on a colour is greater.
  float greatest() const;
};

/// The mesh without materials: each vertex has the mean of the colours at its corners.
Mesh with_plain_colors(Mesh mesh);

/// [face, side squared]: the colour at the middle of each texel of `FaceTexels`.
std::vector<Vec3<float>> face_texels(const Mesh& mesh, int side);

}  // namespace diffdvr
