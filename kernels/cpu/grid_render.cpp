// Images of a grid, and forward mode, compiled for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/grid_render.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/grid_tiles.hpp"
#include "kernels/cpu/launch.hpp"

DVR_KERNELS_BEGIN

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

void render_tile(const RenderJob<float>& job, const GridView& grid, const Tile& tile) {
  if (job.skip_map.peaks == nullptr) return run_grid_tile(job, grid, tile);
  const auto medium = medium_of<false>(job, GridField<PlainDensities>{grid});
  for (int index = 0; index < PixelPacket::per_tile; ++index) {
    const PixelPacket packet(tile, index);
    if (!packet.is_inside(job, 0)) continue;
    const Rgba<Floats> pixel = mip_pixel_by_peaks(job, medium, tile.view, packet.columns(), packet.rows());
    packet.store(job, job.pixels, pixel.r, pixel.g, pixel.b, pixel.a);
  }
}

void seeded_tile(const RenderJob<Seeded>& job, const GridView& grid, const Tile& tile) {
  run_grid_tile(job, grid.with_tangents(job.field_tangents), tile);
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(target_name);
HWY_EXPORT(render_tile);
HWY_EXPORT(seeded_tile);

const char* cpu::instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

void cpu::run(const RenderJob<float>& job, const GridView& grid, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(render_tile)(job, grid, tile);
}

void cpu::run(const RenderJob<Seeded>& job, const GridView& grid, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(seeded_tile)(job, grid, tile);
}

}  // namespace diffdvr
#endif
