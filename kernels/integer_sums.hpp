// Adding floats as integers, first within a tile and then for the whole batch.
#if defined(DIFFDVR_KERNELS_INTEGER_SUMS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_INTEGER_SUMS_HPP
#undef DIFFDVR_KERNELS_INTEGER_SUMS_HPP
#else
#define DIFFDVR_KERNELS_INTEGER_SUMS_HPP
#endif

#include <atomic>
#include <bit>
#include <cstdint>

#include "kernels/adjoint_job.hpp"
#include "kernels/blend.hpp"
#include "kernels/tile.hpp"

DVR_KERNELS_BEGIN

/// a * b, which must be below 2^22, as the nearest integer. Packets have an overload of their own.
DVR_INLINE int rounded(float a, float b) {
  constexpr float shift = 0x1.8p23F;  // adding it rounds, and leaves the integer in the low bits
#ifdef __CUDA_ARCH__
  return __float_as_int(fmaf(a, b, shift)) - __float_as_int(shift);
#else
  return static_cast<int>(std::bit_cast<unsigned>(a * b + shift) - std::bit_cast<unsigned>(shift));
#endif
}

/// Adds to a sum that only this tile uses.
DVR_INLINE void add_in_tile(int* sum, int term) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, term);
#else
  *sum = static_cast<int>(static_cast<unsigned>(*sum) + term);  // a scene that is not finite may overflow it
#endif
}

/// Adds to a sum that all tiles share.
DVR_INLINE void add_in_batch(std::int64_t* sum, float term) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), static_cast<unsigned long long>(__float2ll_rn(term)));
#else
  std::atomic_ref(*sum).fetch_add(static_cast<std::int64_t>(std::rint(term)), std::memory_order_relaxed);
#endif
}

/// One ray's terms fill at most 22 bits of a tile's sum, which leaves 8 for the tile's rays and one to spare.
struct TileScale {
  static constexpr float ray_counts = 0x1p22F * 0.99F;
  static_assert(Tile::side * Tile::side == 1 << 8);

  float to_tile;   ///< from a term
  float to_batch;  ///< from a count of the tile

  TileScale() = default;
  /// `bound` is the most that one ray adds.
  DVR_INLINE TileScale(float bound, float unit) {
    const float tile_unit = max(bound, unit) / ray_counts;
    to_tile = 1 / tile_unit;
    to_batch = tile_unit / unit;
  }
};

/// For sums of one channel, or of four.
template <int Channels>
struct TileScales {
  TileScale color, absorption;

  TileScales() = default;
  DVR_INLINE TileScales(const IntegerSums& sums, const Sensitivity<float>& most)
      : color(sums.gain.color * most.color, sums.unit.color),
        absorption(sums.gain.absorption * most.depth + (Channels == 1 ? sums.gain.color * most.color : 0),
                   sums.unit.absorption) {}

  DVR_INLINE TileScale operator[](int channel) const { return channel == Channels - 1 ? absorption : color; }
};

/// A tile's share of the derivative by the transfer function.
struct TableSums {
  /// [slot, channel, copy], all zero at first. Threads with a copy each do not wait for one another.
  int* counts;
  int copies;  ///< a power of two; 0 for a table too long to hold, whose terms go straight to the batch
  TileScales<4> scales;
  std::int64_t* batch;

  template <class Mask, class Real>
  DVR_INLINE void add(const Mask& mask, int copy, const Index<Real>& slot, const Real& weight,
                      const Rgba<Real>& by_sample, Optics optics) const {
    const Real color(scales.color.to_tile), absorption(scales.absorption.to_tile);
    const auto add_lane = [&](int at, int r, int g, int b, int a) DVR_INLINE_LAMBDA {
      const auto add_channel = [&](int channel, int term) DVR_INLINE_LAMBDA {
        if (copies > 0) return add_in_tile(counts + (4 * at + channel) * copies + copy, term);
        add_in_batch(batch + 4 * at + channel, static_cast<float>(term) * scales[channel].to_batch);
      };
      add_channel(3, a);
      if (optics == Optics::depth_only) return;
      add_channel(0, r);
      add_channel(1, g);
      add_channel(2, b);
    };
    each_lane(mask, add_lane, slot, rounded(by_sample.r * color, weight), rounded(by_sample.g * color, weight),
              rounded(by_sample.b * color, weight), rounded(by_sample.a * absorption, weight));
  }

  /// Moves one channel of one slot to the batch.
  DVR_INLINE void flush(int index) const {
    int total = 0;
    for (int turn = 0; turn < copies; ++turn) {
      int& count = counts[index * copies + ((index + turn) & (copies - 1))];  // neighbours start in different banks
      total += count;
      count = 0;
    }
    if (total != 0) add_in_batch(batch + index, static_cast<float>(total) * scales[index % 4].to_batch);
  }
};

DVR_KERNELS_END
#endif
