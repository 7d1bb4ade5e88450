#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/render.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/launch.hpp"
#include "kernels/cpu/tile_packets.hpp"

DVR_KERNELS_BEGIN

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

void render_tile(const RenderJob<float>& job, const Tile& tile) {
  with_medium(job, [&](const auto& medium) {
    for (int index = 0; index < PixelPacket::per_tile; ++index) {
      const PixelPacket packet(tile, index);
      if (!packet.is_inside(job, 0)) continue;
      const Rgba<Floats> pixel = render_pixel<Floats>(job, medium, tile.view, packet.columns(), packet.rows());
      const auto r = per_lane(pixel.r), g = per_lane(pixel.g), b = per_lane(pixel.b), a = per_lane(pixel.a);
      for (int lane = 0; lane < lane_count; ++lane) {
        if (packet.is_inside(job, lane)) {
          job.pixels[packet.pixel(job, lane)] = {r.at[lane], g.at[lane], b.at[lane], a.at[lane]};
        }
      }
    }
  });
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(target_name);
HWY_EXPORT(render_tile);

const char* cpu::instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }
void cpu::run(const RenderJob<float>& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(render_tile)(job, tile); }

}  // namespace diffdvr
#endif
