// A network is too heavy to be sampled ray by ray. So its values at all samples of some tiles are recorded first, in
// large batches, and the march then reads this tape as a field.
#pragma once

#include "kernels/march/job.hpp"
#include "kernels/march/tile.hpp"
#include "kernels/neural/jobs.hpp"

namespace diffdvr {

/// A page holds some successive samples of one ray. Those that cannot show get none, and read the first, blank one.
struct TapeView {
  static constexpr int page = 8, rays_per_tile = Tile::side * Tile::side;

  int* pages;  ///< [page of a ray, ray]
  int rays;    ///< of the job's share of tiles, row by row in each
  bool has_colors;
  /// A column for each channel: the value, and for shading its gradient; or a colour and an absorption.
  Columns values;
  Columns slopes;    ///< three for each channel, by the position; only for the jobs that need them
  Columns d_values;  ///< likewise: the loss's derivative by them

  /// Of a tile, by its number among all of the job's.
  DVR_INLINE static int first_ray(const TileShare& share, unsigned tile) {
    return static_cast<int>(tile / share.count) * rays_per_tile;
  }
};

}  // namespace diffdvr
