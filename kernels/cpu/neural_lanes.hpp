// The operations of kernels/neural/lanes.hpp for packets, and their way of fetching from a table.
#if defined(DIFFDVR_KERNELS_CPU_NEURAL_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_NEURAL_LANES_HPP
#undef DIFFDVR_KERNELS_CPU_NEURAL_LANES_HPP
#else
#define DIFFDVR_KERNELS_CPU_NEURAL_LANES_HPP
#endif

#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/gather.hpp"
#include "kernels/neural/grid_encoding.hpp"

DVR_KERNELS_BEGIN

DVR_INLINE void load_lanes(const float* first, Floats& x) { x = hn::LoadU(FloatTag(), first); }
DVR_INLINE void store_lanes(float* first, Floats x) { hn::StoreU(x.raw, FloatTag(), first); }

DVR_INLINE Floats sine_of_turns(Floats x) {
  return hn::CallSin(FloatTag(), ((x - Floats(hn::Round(x.raw))) * Floats(2 * std::numbers::pi)).raw);
}

DVR_INLINE Floats log_one_plus(Floats x) { return hn::CallLog1p(FloatTag(), x.raw); }

using RowTag = hn::RebindToUnsigned<FloatTag>;

struct TableRows {
  hn::Vec<RowTag> raw;
};

DVR_INLINE PerLane<std::uint32_t> per_lane(TableRows x) {
  PerLane<std::uint32_t> lanes;
  hn::Store(x.raw, RowTag(), lanes.at);
  return lanes;
}

DVR_INLINE TableRows to_row(Floats whole) { return {hn::BitCast(RowTag(), to_index(whole).raw)}; }
DVR_INLINE TableRows operator+(TableRows a, TableRows b) { return {hn::Add(a.raw, b.raw)}; }
DVR_INLINE TableRows operator^(TableRows a, TableRows b) { return {hn::Xor(a.raw, b.raw)}; }
DVR_INLINE TableRows operator+(TableRows a, std::uint32_t b) { return {hn::Add(a.raw, hn::Set(RowTag(), b))}; }
DVR_INLINE TableRows operator*(TableRows a, std::uint32_t b) { return {hn::Mul(a.raw, hn::Set(RowTag(), b))}; }
DVR_INLINE TableRows operator&(TableRows a, std::uint32_t b) { return {hn::And(a.raw, hn::Set(RowTag(), b))}; }

DVR_ONE_COPY inline TableRows each_remainder(TableRows row, std::uint32_t rows) {
  PerLane<std::uint32_t> lanes = per_lane(row);
  for (std::uint32_t& each : lanes.at) each = remainder_of(each, rows);
  return {hn::Load(RowTag(), lanes.at)};
}

DVR_INLINE TableRows remainder_of(TableRows row, std::uint32_t rows) {
  const auto once =
      hn::Min(row.raw, hn::Sub(row.raw, hn::Set(RowTag(), rows)));  // a cell's far side may lie past the end
  return hn::AllTrue(RowTag(), hn::Lt(once, hn::Set(RowTag(), rows))) ? TableRows{once} : each_remainder(row, rows);
}

DVR_INLINE Rgba<Floats> fetch_pair(const TableView& table, const GridSlice& slice, TableRows first, TableRows second) {
  const float* weights = static_cast<const float*>(table.weights) + slice.weight(0);
  const auto a = per_lane(first * slice.features), b = per_lane(second * slice.features);
  if (!slice.has_two())
    return gather_rows([&](int lane)
                           DVR_INLINE_LAMBDA { return Rgba<float>{weights[a.at[lane]], 0, weights[b.at[lane]], 0}; });
  return gather_rows([&](int lane) DVR_INLINE_LAMBDA {
    const float *near = weights + a.at[lane], *far = weights + b.at[lane];
    return Rgba<float>{near[0], near[1], far[0], far[1]};
  });
}

DVR_KERNELS_END
#endif
