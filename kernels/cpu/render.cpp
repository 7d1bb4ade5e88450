#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/render.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/launch.hpp"
#include "kernels/cpu/tile_packets.hpp"
#include "kernels/mip.hpp"

DVR_KERNELS_BEGIN

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

template <class Real, class Number, class Store>
void render_packets(const RenderJob<Number>& job, const Tile& tile, Store store) {
  with_medium(job, [&](const auto& medium) DVR_ONE_COPY {
    for (int index = 0; index < PixelPacket::per_tile; ++index) {
      const PixelPacket packet(tile, index);
      if (!packet.is_inside(job, 0)) continue;
      store(packet, render_pixel<Real>(job, medium, tile.view, packet.columns(), packet.rows()));
    }
  });
}

void mip_tile(const RenderJob<float>& job, const Tile& tile) {
  for (int index = 0; index < PixelPacket::per_tile; ++index) {
    const PixelPacket packet(tile, index);
    if (!packet.is_inside(job, 0)) continue;
    const Rgba<Floats> pixel = mip_pixel(job, density_medium<false>(job), tile.view, packet.columns(), packet.rows());
    packet.store(job, job.pixels, pixel.r, pixel.g, pixel.b, pixel.a);
  }
}

void render_tile(const RenderJob<float>& job, const Tile& tile) {
  if (job.march.mode == Mode::mip) return mip_tile(job, tile);
  render_packets<Floats>(job, tile, [&](const PixelPacket& packet, const Rgba<Floats>& pixel) {
    packet.store(job, job.pixels, pixel.r, pixel.g, pixel.b, pixel.a);
  });
}

void render_seeded_tile(const RenderJob<Seeded>& job, const Tile& tile) {
  render_packets<Dual<Floats>>(job, tile, [&](const PixelPacket& packet, const Rgba<Dual<Floats>>& pixel) {
    packet.store(job, job.pixels, pixel.r.tangent, pixel.g.tangent, pixel.b.tangent, pixel.a.tangent);
  });
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(target_name);
HWY_EXPORT(render_tile);
HWY_EXPORT(render_seeded_tile);

const char* cpu::instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }
void cpu::run(const RenderJob<float>& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(render_tile)(job, tile); }
void cpu::run(const RenderJob<Seeded>& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(render_seeded_tile)(job, tile); }

}  // namespace diffdvr
#endif
