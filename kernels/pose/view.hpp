// What a kernel is told of a pose. docs/deformation.md has the method.
//
// A `place` is a point at rest, in cells of the lattice. A `position` is a posed point, in the volume's node indices.
#pragma once

#include <cstdint>

#include "kernels/math/target.hpp"
#include "kernels/math/types.hpp"

namespace diffdvr {

/// An affine map from places to positions. Each row ends in its shift.
template <class Number>
struct BoneMap {
  Rgba<Number> rows[3];
};

struct SkinningView {
  const float* weights;   ///< [z, y, x, bone]
  const float* tangents;  ///< of those, in forward mode; or null
  int bones;
  Triple<int> strides;  ///< from a node's weights to the next node's; 0 along an axis with one node
  Triple<float> last;   ///< its last node, or 1
  Triple<float> cells_per_place;
};

/// The weights' grid, cut finer if it is coarse. Each node holds the blend of the bones' maps there.
struct LatticeView {
  BoneMap<float>* maps;  ///< of the offset from the node, so their shifts are the nodes' positions; see `swap_shifts`
  float* sums;           ///< of each node's weights; null if all are `even_sum`
  float even_sum;
  Triple<int> size;
  Triple<float> last;     ///< size - 1
  Triple<float> spacing;  ///< of its nodes, in the volume's
  float tolerance;        ///< of a root, in cells
  float min_determinant;  ///< of a Jacobian; below it the pose counts as singular
};

/// A box of the lattice's cells in which Newton's method, from one start, finds the root if there is one.
struct Piece {
  static constexpr int row_count = 10;

  Rgba<float> slabs[3];  ///< each takes every position of the piece into [-1, 1]
  Rgba<float> first;     ///< node; and beside a crease, the sign that the Jacobian's determinant has at its root
  Rgba<float> last;      ///< node; and how far the bends take F from a blend of the nodes' positions, in cells
  Rgba<float> start;     ///< as shares of its sides; and how far the slabs' values move that

  Triple<float> low, high;   ///< about its positions
  Triple<float> columns[3];  ///< of its mean Jacobian
  float unevenness;          ///< the most that the Jacobian differs from that, as a share of it
};
static_assert(sizeof(Piece) == Piece::row_count * sizeof(Rgba<float>));

/// A grid over the positions. Each bin lists the pieces that reach into it, in no particular order.
struct BinsView {
  static constexpr float no_guess = -1;

  /// The first entry; their count; the share of its error that a step from the guess leaves, which is 0 if it needs
  /// none, or else `no_guess`; and 1 if the bin is plain: it has a guess, no face is near, and F has no bends there.
  Rgba<float>* heads;
  BoneMap<float>* guesses;  ///< from a position to its place, in bins that have one root at most
  float* entries;           ///< floats count the pieces, so that a packet can choose among them
  Piece* pieces;
  Triple<int> size;  ///< at most 2^24 in all
  Triple<float> low, per_position;
};

/// All of a pose that is in floats, whatever the job is in.
struct Deformer {
  SkinningView skinning;
  LatticeView lattice;
  BinsView bins;
  Triple<float> box_low;  ///< the position of the marched box's first corner
  Triple<int> nodes;      ///< of the volume
  Triple<float> top;      ///< just short of its last node
  float density_sign;     ///< -1 if the density falls as the field's values rise, else 1
};

template <class Number>
struct PoseView : Deformer {
  const BoneMap<Number>* bones;  ///< null for a volume at rest
};

/// Where the derivatives by a pose go. A null pointer stands for one that nobody wants.
struct PoseSums {
  static constexpr float of_greatest = 0x1p33F;  ///< the counts of the greatest term

  /// By each `BoneMap`, as [bone, row, slot]. A slot belongs to one thread, which adds floats in its own order.
  Rgba<float>* bones;
  std::int64_t slots;
  /// By the weights. As with `ExactSums`, a first run only measures the terms, and a second adds them as integers.
  std::int64_t* skinning;
  float* greatest;

  DVR_INLINE bool is_wanted() const { return bones != nullptr || greatest != nullptr; }
};

}  // namespace diffdvr
