// Adding floats as integers, first within a tile and then for the whole batch.
#if defined(DIFFDVR_KERNELS_MARCH_INTEGER_SUMS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_INTEGER_SUMS_HPP
#undef DIFFDVR_KERNELS_MARCH_INTEGER_SUMS_HPP
#else
#define DIFFDVR_KERNELS_MARCH_INTEGER_SUMS_HPP
#endif

#include <atomic>
#include <bit>
#include <cstdint>

#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/tile.hpp"
#include "kernels/optics/blend.hpp"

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

/// A GPU's threads add to one channel at a time. A CPU adds four with one instruction: see kernels/cpu/rows.hpp.
#ifdef __CUDACC__
inline constexpr bool adds_rows = false;
#else
inline constexpr bool adds_rows = true;
#endif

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

/// The same, where a CPU holds the lock of the sum's row.
DVR_INLINE void add_under_lock(std::int64_t* sum, float term) {
#ifdef __CUDA_ARCH__
  add_in_batch(sum, term);
#else
  *sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(*sum) + static_cast<std::int64_t>(std::rint(term)));
#endif
}

DVR_INLINE void add_exactly(const ExactCounts& sums, std::int64_t index, float x, float y, float z) {
  const float greatest = sums.counts == nullptr ? 0 : *sums.greatest;
  if (greatest == 0 || greatest >= 3e38F) return;
  add_in_batch(&sums.counts[index].x, x / greatest * ExactCounts::of_greatest);
  add_in_batch(&sums.counts[index].y, y / greatest * ExactCounts::of_greatest);
  add_in_batch(&sums.counts[index].z, z / greatest * ExactCounts::of_greatest);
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
  DVR_INLINE TileScales(const IntegerSums& sums, const Sensitivity<float>& sensitivity)
      : color(sums.scales->gain.color * sensitivity.color, sums.scales->unit.color),
        absorption(sums.scales->gain.absorption * sensitivity.depth +
                       (Channels == 1 ? sums.scales->gain.color * sensitivity.color : 0),
                   sums.scales->unit.absorption) {}

  DVR_INLINE TileScale operator[](int channel) const { return channel == Channels - 1 ? absorption : color; }
};

/// Sums of one channel that take each term at once: the plain way for a field to take its derivative back.
struct DirectSums {
  const IntegerSums& sums;

  template <class Real>
  DVR_INLINE void add(const Mask<Real>& mask, int parameter, const Real& term) const {
    const auto add_lane = [&](float counts) DVR_INLINE_LAMBDA { add_in_batch(sums.counts + parameter, counts); };
    each_lane(mask, add_lane, term * Real(1 / sums.scales->unit.absorption));
  }
};

DVR_KERNELS_END
#endif
