// A tile as packets of neighbouring pixels.
#if defined(DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP
#undef DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP
#else
#define DIFFDVR_KERNELS_CPU_TILE_PACKETS_HPP
#endif

#include <cstdint>

#include "kernels/cpu/gather.hpp"
#include "kernels/march/tile.hpp"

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

  /// Zeros for the lanes outside the image.
  template <class Job>
  DVR_INLINE Rgba<Floats> load(const Job& job, const Rgba<float>* images) const {
    return gather_rows(
        [&](int lane) DVR_INLINE_LAMBDA { return is_inside(job, lane) ? images[pixel(job, lane)] : Rgba<float>{}; });
  }

  /// Writes a `Pixel` made of `numbers` for each lane inside the image.
  template <class Job, class Pixel, class... Numbers>
  DVR_INLINE void store(const Job& job, Pixel* images, const Numbers&... numbers) const {
    const auto write = [&](const auto&... lanes) DVR_INLINE_LAMBDA {
      for (int lane = 0; lane < lane_count; ++lane) {
        if (is_inside(job, lane)) images[pixel(job, lane)] = Pixel{lanes.at[lane]...};
      }
    };
    write(per_lane(numbers)...);
  }
};

DVR_KERNELS_END
#endif
