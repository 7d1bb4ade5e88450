// Adjoint mode on a grid, compiled for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/grid_adjoint.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <vector>

#include "kernels/cpu/grid_tiles.hpp"
#include "kernels/cpu/launch.hpp"
#include "kernels/cpu/window.hpp"
#include "kernels/fields/voxel_window.hpp"

DVR_KERNELS_BEGIN

void ray_adjoint_tile(const RayAdjointJob& job, const GridView& grid, const Tile& tile) {
  run_grid_tile(job, grid, tile);
}

void transfer_adjoint_tile(const TransferAdjointJob& job, const GridView& grid, const Tile& tile) {
  run_grid_tile(job, grid, tile);
}

struct VoxelAdjointTile {
  template <class AnyMedium>
  static void run(const FieldAdjointJob& job, const AnyMedium& medium, const Tile& tile) {
    using Window = WindowFor<decltype(medium.field)>;
    TileReplay<AnyMedium::is_shaded> rays(job, tile);
    if (rays.sensitivity.color + rays.sensitivity.depth == 0) return;
    std::vector<int> counts = zero_counts<Window>();
    Window window(job, tile, rays.sensitivity, counts.data());
    for (int slab = 0; slab < window.slab_count(); ++slab) {
      window.move_to(slab);
      bool busy = false;
      for (auto& packet : rays.packets) {
        auto replay = packet;
        if (!replay_slab(replay, medium, window)) continue;
        packet = replay;
        busy = true;
      }
      if (busy) flush(window, counts.data(), *job.locks);
    }
  }
};

void voxel_adjoint_tile(const FieldAdjointJob& job, const GridView& grid, const Tile& tile) {
  if (grid.has_colors()) return run_on_medium<VoxelAdjointTile>(job, GridField<PlainColors>{grid}, tile);
  run_on_medium<VoxelAdjointTile>(job, GridField<PlainDensities>{grid}, tile);
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(ray_adjoint_tile);
HWY_EXPORT(transfer_adjoint_tile);
HWY_EXPORT(voxel_adjoint_tile);

void cpu::run(const RayAdjointJob& job, const GridView& grid, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(ray_adjoint_tile)(job, grid, tile);
}

void cpu::run(const TransferAdjointJob& job, const GridView& grid, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(transfer_adjoint_tile)(job, grid, tile);
}

void cpu::run(const FieldAdjointJob& job, const GridView& grid, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(voxel_adjoint_tile)(job, grid, tile);
}

}  // namespace diffdvr
#endif
