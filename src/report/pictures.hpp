// Pictures of differences and of slices.
#pragma once

#include <limits>

#include "core/image.hpp"
#include "scene/placed_volume.hpp"

namespace diffdvr {

struct DifferencePicture {
  Image image;
  double scale = 0;  ///< the difference that white stands for: the greatest finite one, and 0 if there is none
};

/// Each pixel's greatest difference in any channel, from black through red to white; cyan where it is not finite.
/// To fit `longest_side`, a pixel takes the greatest of a block, so that a lone wrong pixel stays in sight; a page
/// shows 512 as it is. Throws if the sizes differ.
DifferencePicture difference_picture(const Image& a, const Image& b,
                                     int longest_side = std::numeric_limits<int>::max());

/// The middle slice across index axis 0, 1 or 2, in the proportions that it has in the world. Of the other two axes,
/// the first runs right and the second up. `densities` go from black to white. A volume of colours shows them, dimmed
/// where it absorbs little, and takes no notice of `densities`.
Image slice_picture(const PlacedVolume& volume, int axis, Range densities = {});

/// Averaged down, if need be, so that no side is longer than `longest_side`.
Image reduced(const Image& image, int longest_side);

}  // namespace diffdvr
