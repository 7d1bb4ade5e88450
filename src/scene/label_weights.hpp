// Skinning weights from a map of which bone each voxel belongs to.
#pragma once

#include "scene/deformation.hpp"
#include "scene/placed_volume.hpp"

namespace diffdvr {

struct LabelMap {
  Size3 size;
  Affine index_to_world;
  Array<std::int16_t> bones;  ///< of each voxel; -1 for none
};

/// For messages: from a grid's first node to its last.
std::string span_text(const Affine& index_to_world, const Size3& size);

/// The weights lie on the volume's nodes, or on fewer if it is large. A bone's own nodes follow it alone. Any other
/// follows the bones that are less than three times as far as the nearest, by the inverse distances of Franke and
/// Nielson, "Smooth Interpolation of Large Sets of Scattered Data", 1980. Throws if a bone has no node.
Skinning weights_from_labels(const LabelMap& labels, int bones, const PlacedVolume& volume);

}  // namespace diffdvr
