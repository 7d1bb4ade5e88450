// The unit of work on every device: a square of pixels of one view.
#pragma once

#include <cstdint>

#include "kernels/math/target.hpp"

namespace diffdvr {

/// The limit of a CUDA grid's third axis.
inline constexpr int max_views_per_job = 65535;

struct Tile {
  static constexpr int side = 16;
  int view, column, row;  ///< of its first pixel
};

DVR_INLINE int tiles_along(int pixels) { return (pixels + Tile::side - 1) / Tile::side; }

/// Among the tiles of images of this size, row by row.
DVR_INLINE int number_of(const Tile& tile, int width, int height) {
  return (tile.view * tiles_along(height) + tile.row / Tile::side) * tiles_along(width) + tile.column / Tile::side;
}

}  // namespace diffdvr
