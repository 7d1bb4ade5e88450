// `DirectSums` for a grid too, whose samples come in no order that a `VoxelWindow` could use.
#if defined(DIFFDVR_KERNELS_FIELDS_NODE_SUMS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_NODE_SUMS_HPP
#undef DIFFDVR_KERNELS_FIELDS_NODE_SUMS_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_NODE_SUMS_HPP
#endif

#include <mutex>

#include "kernels/fields/cell.hpp"
#include "kernels/march/integer_sums.hpp"
#include "kernels/march/row_locks.hpp"

DVR_KERNELS_BEGIN

#ifndef __CUDACC__
inline void lock_and_add(RowLocks& locks, std::int64_t row, std::int64_t* sum, float term) {
  const std::scoped_lock held(locks.of(row));
  add_under_lock(sum, term);
}
#endif

/// Shares a sample's counts out among its cell's nodes. `sums` is the first node's, and a node has `channels`. Where
/// other threads add under `locks`, this has to as well.
template <class Real>
DVR_INLINE void add_to_nodes(std::int64_t* sums, int channels, const Triple<int>& size, const Mask<Real>& mask,
                             const CellPosition<Real>& at, const Real& counts,
                             [[maybe_unused]] RowLocks* locks = nullptr) {
  const auto add_lane = [&](int x, int y, int z, float u, float v, float w, float each) DVR_INLINE_LAMBDA {
    const CornerGradients<float> d_corners({u, v, w}, each);
    DVR_UNROLL
    for (int i = 0; i < 8; ++i) {
      const std::int64_t row = (z + i / 4) * size.y + y + i / 2 % 2;
      std::int64_t* sum = sums + (row * size.x + x + i % 2) * channels;
      const float term = d_corners.edge(i) * d_corners.side(i);
#ifndef __CUDACC__
      if (locks != nullptr) {
        lock_and_add(*locks, row, sum, term);
        continue;
      }
#endif
      add_in_batch(sum, term);
    }
  };
  each_lane(mask, add_lane, to_index(at.cell.x), to_index(at.cell.y), to_index(at.cell.z), at.fraction.x, at.fraction.y,
            at.fraction.z, counts);
}

struct NodeSums : DirectSums {
  Triple<int> size;

  using DirectSums::add;

  template <class Real>
  DVR_INLINE void add(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& term, int channel = 0) const {
    const float unit = channel == sums.channels - 1 ? sums.scales->unit.absorption : sums.scales->unit.color;
    add_to_nodes(sums.counts + channel, sums.channels, size, both(mask, abs(term) > Real(0)), at,
                 term * Real(1 / unit));
  }

  template <class Real>
  DVR_INLINE void add(const Mask<Real>& mask, const CellPosition<Real>& at, const Rgba<Real>& terms) const {
    add(mask, at, terms.r, 0);
    add(mask, at, terms.g, 1);
    add(mask, at, terms.b, 2);
    add(mask, at, terms.a, 3);
  }

  template <class Real>
  DVR_INLINE void add_beside(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& term) const {
    add(mask, at, term);
  }
};

DVR_KERNELS_END
#endif
