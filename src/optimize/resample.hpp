// Volumes of floats on the host, between the stages of a reconstruction. Where ranks are given, each gets its part.
#pragma once

#include <span>

#include "scene/volume_part.hpp"

namespace diffdvr {

/// In the same box, with 2^`halvings` times fewer cells a side.
Size3 coarser(const Size3& size, int halvings);

/// A volume of `size` nodes in the box of `like`, each of which holds `voxel`.
PlacedVolume uniform_volume(const PlacedVolume& like, const Size3& size, std::span<const float> voxel,
                            const Communicator& ranks = {});

/// Trilinear, in the same box.
PlacedVolume resampled(const PlacedVolume& volume, const Size3& size, const Communicator& ranks = {});

/// What the greatest values of the last channel are like, stray ones aside: the one that a thousandth of them exceed.
float high_value(const PlacedVolume& volume);

/// With a peak of 1. The volumes must have the same shape.
double volume_psnr(const PlacedVolume& found, const PlacedVolume& truth);

}  // namespace diffdvr
