// A packet's four channels, turned so that each lane's lie together as a row, which one instruction moves.
//
// The k-th of the four vectors then holds the rows of lanes k, k + 4 and so on. With a single lane, they are its row.
#if defined(DIFFDVR_KERNELS_CPU_ROWS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_ROWS_HPP
#undef DIFFDVR_KERNELS_CPU_ROWS_HPP
#else
#define DIFFDVR_KERNELS_CPU_ROWS_HPP
#endif

#include <cstdint>

#include "kernels/cpu/packet.hpp"

DVR_KERNELS_BEGIN

#if HWY_TARGET == HWY_SCALAR
template <class Lanes>
DVR_INLINE Rgba<Lanes> turned(const Rgba<Lanes>& x) {
  return x;
}

DVR_INLINE Rgba<Floats> along_rows(Floats x) { return {x, x, x, x}; }
#else
/// From channels to rows, or back.
template <class Lanes>
DVR_INLINE Rgba<Lanes> turned(const Rgba<Lanes>& x) {
  const hn::DFromV<decltype(x.r.raw)> tag;
  const auto rg02 = hn::InterleaveLower(tag, x.r.raw, x.b.raw), ba02 = hn::InterleaveUpper(tag, x.r.raw, x.b.raw);
  const auto rg13 = hn::InterleaveLower(tag, x.g.raw, x.a.raw), ba13 = hn::InterleaveUpper(tag, x.g.raw, x.a.raw);
  return {{hn::InterleaveLower(tag, rg02, rg13)},
          {hn::InterleaveUpper(tag, rg02, rg13)},
          {hn::InterleaveLower(tag, ba02, ba13)},
          {hn::InterleaveUpper(tag, ba02, ba13)}};
}

/// The rows of four channels that are all `x`.
DVR_INLINE Rgba<Floats> along_rows(Floats x) {
  return {hn::Broadcast<0>(x.raw), hn::Broadcast<1>(x.raw), hn::Broadcast<2>(x.raw), hn::Broadcast<3>(x.raw)};
}
#endif

/// Which row is the lane's, where the four vectors follow one another in memory.
DVR_INLINE unsigned row_of(unsigned lane) { return lane % 4 * (lane_count / 4) + lane / 4; }

/// The four vectors, in memory.
struct TermRows {
  alignas(64) std::int32_t at[4 * lane_count];

  DVR_INLINE void set(std::size_t vector, Ints rows) { hn::Store(rows.raw, IntTag(), at + vector * lane_count); }

  DVR_INLINE void add_to(int* sums, std::size_t index) const {
    const hn::CappedTag<std::int32_t, 4> tag;
    const std::int32_t* row = at + 4 * index;
    for (std::size_t channel = 0; channel < 4; channel += hn::Lanes(tag))
      hn::StoreU(hn::Add(hn::LoadU(tag, sums + channel), hn::Load(tag, row + channel)), tag, sums + channel);
  }
};

/// Adds each lane's terms to its row of `sums`, which has so many `copies` of each, a power of two.
DVR_INLINE void add_rows(int* sums, int copies, Masks mask, Ints row, const Rgba<Ints>& terms) {
  const auto masked = [&](Ints x) DVR_INLINE_LAMBDA { return select(mask, x, Ints{hn::Zero(IntTag())}); };
  const Rgba<Ints> vectors = turned(Rgba<Ints>{masked(terms.r), masked(terms.g), masked(terms.b), masked(terms.a)});
  TermRows rows;
  rows.set(0, vectors.r);
  rows.set(1, vectors.g);
  rows.set(2, vectors.b);
  rows.set(3, vectors.a);
  keep_in_memory(rows);
  const Ints copy{hn::And(counting_from(0).raw, hn::Set(IntTag(), copies - 1))};
  const auto firsts = per_lane((masked(row) * copies + copy) * 4);
  DVR_UNROLL
  for (int lane = 0; lane < lane_count; ++lane) rows.add_to(sums + read(firsts, lane), row_of(lane));
}

DVR_KERNELS_END
#endif
