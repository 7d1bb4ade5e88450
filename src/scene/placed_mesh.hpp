// The triangles of a scene, and where they lie.
#pragma once

#include <memory>
#include <span>

#include "io/mesh/mesh.hpp"
#include "scene/placed_volume.hpp"

namespace diffdvr {

struct PlacedMesh {
  std::shared_ptr<const Mesh> mesh;  ///< in the world. For X-rays, it is closed and wound outward
  Affine file_to_world;
  double opacity = 1, absorption = 1;

  /// The mean of its vertices.
  Vec3d centroid() const;
  PlacedMesh moved(const Affine& motion) const;
};

// All meshes as one, in order. The floats are [vertex, 3].
std::vector<Triangle> all_triangles(std::span<const PlacedMesh> meshes);
std::vector<float> all_vertices(std::span<const PlacedMesh> meshes);
std::vector<float> all_colors(std::span<const PlacedMesh> meshes);
std::int64_t vertex_count(std::span<const PlacedMesh> meshes);
std::int64_t triangle_count(std::span<const PlacedMesh> meshes);

/// The meshes with those floats in place of their own. Either may be empty.
std::vector<PlacedMesh> with_vertices(std::vector<PlacedMesh> meshes, std::span<const float> vertices,
                                      std::span<const float> colors = {});

/// What stands in for the volume of a scene that has none: an empty box about the meshes.
PlacedVolume box_about(std::span<const PlacedMesh> meshes);

}  // namespace diffdvr
