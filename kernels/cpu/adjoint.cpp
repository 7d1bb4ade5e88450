#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/adjoint.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <vector>

#include "kernels/cpu/launch.hpp"
#include "kernels/cpu/tile_packets.hpp"
#include "kernels/voxel_window.hpp"

DVR_KERNELS_BEGIN

template <bool Shaded>
DVR_INLINE Replay<Floats, Shaded> replay_of(const AdjointJob& job, const PixelPacket& packet) {
  return {job,
          job.march.optics,
          packet.view,
          packet.columns(),
          packet.rows(),
          packet.load(job, job.pixels),
          packet.load(job, job.by_pixels)};
}

/// All the rays of a tile, which take turns.
template <bool Shaded>
struct TileReplay {
  Replay<Floats, Shaded> packets[PixelPacket::per_tile];
  Sensitivity<float> most{};

  TileReplay(const AdjointJob& job, const Tile& tile) {
    for (int index = 0; index < PixelPacket::per_tile; ++index) {
      packets[index] = replay_of<Shaded>(job, PixelPacket(tile, index));
      const Sensitivity<Floats> lanes = packets[index].most();
      most = {max(greatest(lanes.color), most.color), max(greatest(lanes.depth), most.depth)};
    }
  }

  DVR_INLINE static float greatest(Floats x) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), x.raw)); }
};

void ray_adjoint_tile(const RayAdjointJob& job, const Tile& tile) {
  with_medium(job, [&]<class AnyMedium>(const AnyMedium& medium) DVR_ONE_COPY {
    for (int index = 0; index < PixelPacket::per_tile; ++index) {
      const PixelPacket packet(tile, index);
      replay_of<AnyMedium::is_shaded>(job, packet)
          .to_ray(medium, job.skip_map,
                  [&](const auto&... numbers) DVR_INLINE_LAMBDA { packet.store(job, job.by_rays, numbers...); });
    }
  });
}

template <class AnyMedium>
DVR_ONE_COPY void replay_rounds(const TransferAdjointJob& job, const Tile& tile, const AnyMedium medium) {
  TileReplay<AnyMedium::is_shaded> rays(job, tile);
  constexpr int most_slots = 1 << 14;  // a tile's samples would touch few of any more, and it has to flush them all
  const int copies = job.transfer.slot_count() <= most_slots ? 1 : 0;
  std::vector<int> counts(4 * copies * job.transfer.slot_count());
  const TableSums sums{counts.data(), copies, {job.sums, rays.most}, job.sums.counts};
  const auto add = [&](Masks mask, Ints slot, Floats weight, const Rgba<Floats>& by)
                       DVR_INLINE_LAMBDA { sums.add(mask, 0, slot, weight, by, medium.optics); };
  for (bool busy = true; busy;) {
    busy = false;
    for (auto& stored : rays.packets) {
      auto replay = stored;  // a copy can live in registers
      replay.to_transfer(medium, replay.next + Floats(TransferAdjointJob::samples_a_round), add);
      busy = busy || any(replay.has_samples_before(replay.ray.steps));
      stored = replay;
    }
    for (int index = 0; index < std::ssize(counts); ++index) sums.flush(index);
  }
}

void transfer_adjoint_tile(const TransferAdjointJob& job, const Tile& tile) {
  with_density_medium(job, [&](const auto& medium) { replay_rounds(job, tile, medium); });
}

/// Most of a window is empty, so it looks at a packet of nodes at once. An atomic add waits for its cache line alone,
/// so it asks for all the lines first.
template <int Channels>
void flush(const VoxelWindow<Channels>& window, const int* counts) {
  constexpr int nodes = VoxelWindow<Channels>::nodes;
  const IntTag tag;
  int found[nodes];
  std::int64_t* places[nodes];
  int count = 0;
  const auto note = [&](int node) DVR_INLINE_LAMBDA {
    if (node >= nodes) return;
    found[count] = node;
    places[count] = window.place_of(node);
    hwy::Prefetch(places[count++]);
  };
  for (int first = 0; first < nodes; first += lane_count) {
    auto any_count = hn::Zero(tag);
    for (int channel = 0; channel < Channels; ++channel)
      any_count = hn::Or(any_count, hn::LoadU(tag, counts + channel * nodes + first));
    each_lane(abs(to_floats({any_count})) > Floats(0), note, Ints{hn::Iota(tag, first)});
  }
  for (int i = 0; i < count; ++i) window.flush(found[i], places[i]);
}

template <class AnyMedium>
void replay_slabs(const VoxelAdjointJob& job, const Tile& tile, const AnyMedium& medium) {
  using Window = VoxelWindow<channels_of<AnyMedium>>;
  TileReplay<AnyMedium::is_shaded> rays(job, tile);
  if (rays.most.color + rays.most.depth == 0) return;
  std::vector<int> counts(Window::capacity + lane_count);
  Window window(job, tile, rays.most, counts.data());
  for (int slab = 0; slab < window.slab_count(); ++slab) {
    window.move_to(slab);
    bool busy = false;
    for (auto& stored : rays.packets) {
      auto replay = stored;
      if (!replay_slab(replay, medium, window)) continue;
      stored = replay;
      busy = true;
    }
    if (busy) flush(window, counts.data());
  }
}

void voxel_adjoint_tile(const VoxelAdjointJob& job, const Tile& tile) {
  with_medium(job, [&](const auto& medium) { replay_slabs(job, tile, medium); });
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(ray_adjoint_tile);
HWY_EXPORT(transfer_adjoint_tile);
HWY_EXPORT(voxel_adjoint_tile);

void cpu::run(const RayAdjointJob& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(ray_adjoint_tile)(job, tile); }
void cpu::run(const TransferAdjointJob& job, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(transfer_adjoint_tile)(job, tile);
}
void cpu::run(const VoxelAdjointJob& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(voxel_adjoint_tile)(job, tile); }

}  // namespace diffdvr
#endif
