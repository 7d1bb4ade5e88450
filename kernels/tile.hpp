// The unit of work on every device: a square of pixels of one view.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace diffdvr {

struct Tile {
  static constexpr int side = 16;
  int view, column, row;  ///< of its first pixel
};

DVR_INLINE int tiles_along(int pixels) { return (pixels + Tile::side - 1) / Tile::side; }

}  // namespace diffdvr
