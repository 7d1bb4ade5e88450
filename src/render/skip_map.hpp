#pragma once

#include <cstdint>
#include <span>

#include "kernels/job.hpp"
#include "scene/placed_volume.hpp"

namespace diffdvr {

/// The data behind a SkipMapView.
struct SkipMap {
  Array<std::uint8_t> cubes;  ///< empty if too little is transparent to repay the look-ups
  Triple<int> size{};
  int block = 1;
};

/// `visible` holds the stored values (of a pre-shaded volume: absorptions) that may show, as open intervals in rising
/// order. Blocks have `least_block` cells a side, or more if the volume is large.
SkipMap make_skip_map(const PlacedVolume& volume, std::span<const Range> visible, int least_block);

}  // namespace diffdvr
