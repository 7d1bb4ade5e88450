// A scene's meshes as the kernels see them: all in one list, and in the node indices of the scene's box.
#pragma once

#include <cstdint>

#include "kernels/march/job.hpp"

namespace diffdvr {

/// A node of a bounding volume hierarchy.
struct alignas(16) BvhNode {
  static constexpr int max_leaf = 4, max_depth = 64;

  Triple<float> low;
  int content;  ///< its first child, which the second follows; or below 0, what `leaf` gives
  Triple<float> high;

  DVR_INLINE static int leaf(int first, int count) { return ~(first * max_leaf + count - 1); }
  DVR_INLINE static int first_of(int leaf) { return ~leaf / max_leaf; }
  DVR_INLINE static int end_of(int leaf) { return first_of(leaf) + ~leaf % max_leaf + 1; }
};

struct alignas(16) LeafTriangle {
  Triple<float> corners[3];
  int face;
};

struct BvhView {
  BvhNode* nodes;           ///< the root is the first
  LeafTriangle* triangles;  ///< in the order of the leaves
};

/// Floats count faces, so that a packet of rays can choose among them.
inline constexpr int max_faces = 1 << 23;

struct MeshLook {
  float opacity, absorption;
};

struct TextureView {
  std::int64_t first;  ///< among all texels
  int width, height;
};

/// See `Material`.
struct FaceMaterial {
  Triple<float> color;
  int texture;
  float u[3], v[3];
};

struct MeshParts {
  const Triple<int>* faces;
  const int* mesh_of_vertex;
  const MeshLook* looks;          ///< of each mesh
  const FaceMaterial* materials;  ///< of each face; or null
  const TextureView* textures;
  const Rgba<float>* texels;

  DVR_INLINE MeshLook look(int face) const { return looks[mesh_of_vertex[faces[face].x]]; }
};

template <class Number>
struct MeshView : MeshParts {
  Triple<Number>*positions, *colors;
};

/// Where rays meet triangles. A distance counts `direction`s from the line's anchor.
struct Hits {
  float* distances;
  float* faces;  ///< -1 for none
};

/// For each pixel, the first triangle beyond the one that it met last.
struct NearestJob : RenderJob<float> {
  BvhView bvh;
  Hits last;  ///< null at first
  Hits next;
};

/// Notes each pixel's crossings from number `first` on, in no particular order, as [crossing, view, row, column].
struct CrossingsJob : RenderJob<float> {
  static constexpr int per_round = 8;

  BvhView bvh;
  int first;
  Hits hits;      ///< with 1 + the face where the ray leaves a mesh, and minus that where it enters
  float* counts;  ///< of all its crossings
};

}  // namespace diffdvr
