// A tile as packets of neighbouring pixels.
#if defined(DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP
#undef DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP
#else
#define DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP
#endif

#include <cstdint>

#include "kernels/cpu/gather.hpp"
#include "kernels/march.hpp"
#include "kernels/tile.hpp"

DVR_KERNELS_BEGIN

/// As near to a square as the lanes allow, so that its rays fetch the same voxels and end together.
struct PixelPacket {
  static constexpr int width = lane_count >= 8 ? 4 : lane_count >= 4 ? 2 : 1, height = lane_count / width;
  static constexpr int per_tile = Tile::side * Tile::side / lane_count;

  int view, first_column, first_row;

  DVR_INLINE PixelPacket(const Tile& tile, int index)
      : view(tile.view),
        first_column(tile.column + index * width % Tile::side),
        first_row(tile.row + index * width / Tile::side * height) {}

  DVR_INLINE int column(int lane) const { return first_column + lane % width; }
  DVR_INLINE int row(int lane) const { return first_row + lane / width; }
  DVR_INLINE Floats columns() const {
    return to_floats(gather_ints([&](int lane) DVR_INLINE_LAMBDA { return column(lane); }));
  }
  DVR_INLINE Floats rows() const {
    return to_floats(gather_ints([&](int lane) DVR_INLINE_LAMBDA { return row(lane); }));
  }

  template <class Job>
  DVR_INLINE bool is_inside(const Job& job, int lane) const {
    return column(lane) < job.width && row(lane) < job.height;
  }
  template <class Job>
  DVR_INLINE std::int64_t pixel(const Job& job, int lane) const {
    return (static_cast<std::int64_t>(view) * job.height + row(lane)) * job.width + column(lane);
  }
};

/// Calls `action` with the job's medium. A choice made once a packet's sample costs a CPU next to nothing, so one
/// general path serves all densities.
template <class Number, class Action>
DVR_INLINE void with_medium(const RenderJob<Number>& job, Action action) {
  if (job.grid.layout == VoxelLayout::rgba) {
    action(Medium<PlainGrid<Rgba<float>>, Preshaded<Number>>{
        {job.grid}, {job.transfer}, job.grid.filter, job.march.blending});
  } else {
    action(Medium<AnyPlainGrid, AnyTransfer<Number>>{{job.grid}, {job.transfer}, job.grid.filter, job.march.blending});
  }
}

DVR_KERNELS_END
#endif
