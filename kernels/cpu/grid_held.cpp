// Images of a grid in double precision, which use no vectors and are compiled once.
#include "kernels/cpu/grid_tiles.hpp"
#include "kernels/cpu/launch.hpp"

namespace diffdvr {

void cpu::run(const HeldRenderJob& job, const GridView& grid, const Tile& tile) { run_grid_tile(job, grid, tile); }

}  // namespace diffdvr
