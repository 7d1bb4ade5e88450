// Ray by ray: double precision serves only to check the rest.
#include <algorithm>
#include <cstdint>

#include "kernels/cpu/launch.hpp"
#include "kernels/cpu/medium.hpp"

namespace diffdvr {

void cpu::run(const HeldRenderJob& job, const Tile& tile) {
  with_medium(job, [&](const auto& medium) {
    for (int row = tile.row; row < std::min(tile.row + Tile::side, job.height); ++row) {
      Rgba<double>* pixels = job.pixels + (static_cast<std::int64_t>(tile.view) * job.height + row) * job.width;
      for (int column = tile.column; column < std::min(tile.column + Tile::side, job.width); ++column) {
        pixels[column] = render_pixel<double>(job, medium, tile.view, column, row);
      }
    }
  });
}

}  // namespace diffdvr
