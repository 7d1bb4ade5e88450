// The field that a grid is on the CPU.
#if defined(DIFFDVR_KERNELS_CPU_GRID_TILES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_GRID_TILES_HPP
#undef DIFFDVR_KERNELS_CPU_GRID_TILES_HPP
#else
#define DIFFDVR_KERNELS_CPU_GRID_TILES_HPP
#endif

#include "kernels/cpu/stages/march.hpp"
#include "kernels/cpu/tiles.hpp"
#include "kernels/fields/grid.hpp"

DVR_KERNELS_BEGIN

template <class Job>
void run_grid_tile(const Job& job, const GridView& grid, const Tile& tile) {
  if (grid.has_colors()) return run_tile(job, GridField<PlainColors>{grid}, tile);
  run_tile(job, GridField<PlainDensities>{grid}, tile);
}

DVR_KERNELS_END
#endif
