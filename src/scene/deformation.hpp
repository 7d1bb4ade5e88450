// How a scene's volume is posed: bones, and the weights by which each point follows them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "core/geometry.hpp"

namespace diffdvr {

inline constexpr int max_bones = 256;

/// It turns about its center, shifts, and then goes with its parent. All is in the world.
struct Bone {
  int parent = -1;
  Vec3d center, rotation, translation;     ///< the rotation is a vector, in degrees
  bool may_turn = true, may_shift = true;  ///< for an optimizer
};

/// On a grid whose nodes span the volume's box. No weight is negative, and each node has one above 0.
struct Skinning {
  Size3 size;
  int bones = 0;
  Array<float> weights;  ///< [z, y, x, bone]

  std::vector<std::int64_t> shape() const { return {size.z, size.y, size.x, bones}; }
};

struct Deformation {
  std::vector<Bone> bones;  ///< none is its own ancestor
  std::shared_ptr<const Skinning> skinning;

  /// [bone, 6]: each rotation and translation.
  std::vector<double> numbers() const;
  void set_numbers(std::span<const double> numbers);
};

/// The nodes of [z, y, x, bone]. Throws for any other shape.
Size3 skinning_size(const std::vector<std::int64_t>& shape, std::size_t bones);

/// Throws unless they are as `Skinning` says.
void require_weights(const Skinning& skinning);

struct WeightSpread {
  Vec3d centroid;
  double radius;  ///< the root of the mean squared distance from it
};

/// Of each bone's shares of the weights. `box` takes the unit cube to the volume's box, which stands in for a bone
/// without any.
std::vector<WeightSpread> weight_spreads(const Skinning& skinning, const Affine& box);

}  // namespace diffdvr
