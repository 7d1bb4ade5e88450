// The multiresolution grid: at each level, a point blends the features at the corners of its cell.
//
// A device fetches the table's rows in its own way, with `fetch_pair`, and sums the derivative by them in its own.
#if defined(DIFFDVR_KERNELS_NEURAL_GRID_ENCODING_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_NEURAL_GRID_ENCODING_HPP
#undef DIFFDVR_KERNELS_NEURAL_GRID_ENCODING_HPP
#else
#define DIFFDVR_KERNELS_NEURAL_GRID_ENCODING_HPP
#endif

#include "kernels/math/rgba.hpp"
#include "kernels/neural/lanes.hpp"

DVR_KERNELS_BEGIN

/// Two features of one level, or its only one.
struct GridSlice {
  GridLevel level;
  int features;       ///< of the whole level
  int first_feature;  ///< in a row
  int first_column;

  DVR_INLINE GridSlice(const EncodingJob& job, int index)
      : level(job.levels[index / job.part.slices_per_level()]),
        features(job.part.count),
        first_feature(index % job.part.slices_per_level() * 2),
        first_column(job.part.first_column + index * (features == 1 ? 1 : 2)) {}

  DVR_INLINE bool has_two() const { return features > 1; }
  /// Of the first feature in a row, among its grid's weights.
  DVR_INLINE std::uint32_t weight(std::uint32_t row) const {
    return level.first_weight + row * features + first_feature;
  }
};

template <class Real>
struct FeaturePair {
  Real first, second;
};

/// A corner's bit is set for each axis along which it lies at the far side.
template <class Real, int Axes>
class GridCell {
 public:
  static constexpr int corners = 1 << Axes;

  DVR_INLINE GridCell(const EncodingJob& job, const GridLevel& level, const Points<Real>& at) : level_(level) {
    DVR_UNROLL
    for (int axis = 0; axis < Axes; ++axis) {
      const Real place = mul_add(at.get(job.points, job.part.first_input + axis), Real(level.scale), Real(0.5F));
      const Plain<Real> cell = floor(plain(place));
      const Real t = place - Real(cell);
      near_[axis] = to_row(cell) * level.factors[axis];
      far_share_[axis] = t;
      slope_[axis] = Real(level.scale);
      if (job.part.interpolation == Interpolation::smoothstep) {
        far_share_[axis] = t * t * (Real(3) - t - t);
        slope_[axis] = t * (Real(1) - t) * Real(6 * level.scale);
      }
      if (job.part.interpolation == Interpolation::nearest) far_share_[axis] = slope_[axis] = Real(0);
    }
  }

  DVR_INLINE auto row(int corner) const {
    auto mixed = part_of_row(corner, 0);
    DVR_UNROLL
    for (int axis = 1; axis < Axes; ++axis)
      mixed = level_.is_hashed ? mixed ^ part_of_row(corner, axis) : mixed + part_of_row(corner, axis);
    return level_.is_hashed ? mixed & (level_.rows - 1) : remainder_of(mixed, level_.rows);
  }

  /// Its share of the point's features; or given an axis, the slope of that by the input.
  DVR_INLINE Real share(int corner, int by_axis = -1) const {
    Real product(1);
    DVR_UNROLL
    for (int axis = 0; axis < Axes; ++axis) {
      const bool is_far = (corner >> axis & 1) != 0;
      if (axis == by_axis) {
        product = product * (is_far ? slope_[axis] : -slope_[axis]);
      } else {
        product = product * (is_far ? far_share_[axis] : Real(1) - far_share_[axis]);
      }
    }
    return product;
  }

  /// Calls `take(corner, features)` for each. Neighbours along the first axis mostly lie side by side in the table, so
  /// they are fetched together.
  template <class Take>
  DVR_INLINE void fetch(const TableView& table, const GridSlice& slice, Take take) const {
    DVR_UNROLL
    for (int corner = 0; corner < corners; corner += 2) {
      const auto four = fetch_pair(table, slice, row(corner), row(corner + 1));
      take(corner, FeaturePair<Real>{Real(four.r), Real(four.g)});
      take(corner + 1, FeaturePair<Real>{Real(four.b), Real(four.a)});
    }
  }

 private:
  DVR_INLINE auto part_of_row(int corner, int axis) const {
    return near_[axis] + ((corner >> axis & 1) != 0 ? level_.factors[axis] : 0U);
  }

  const GridLevel& level_;
  decltype(to_row(std::declval<Plain<Real>>())) near_[Axes];
  Real far_share_[Axes], slope_[Axes];
};

template <class Real>
DVR_INLINE FeaturePair<Real> d_pair(const EncodingJob& job, const GridSlice& slice, const Points<Real>& at) {
  return {at.get(job.d_features, slice.first_column),
          slice.has_two() ? at.get(job.d_features, slice.first_column + 1) : Real(0)};
}

template <int Axes, class Real>
DVR_INLINE void encode_grid(const EncodingJob& job, const GridSlice& slice, const Points<Real>& at) {
  const GridCell<Real, Axes> cell(job, slice.level, at);
  FeaturePair<Real> sum{Real(0), Real(0)};
  cell.fetch(job.table, slice, [&](int corner, const FeaturePair<Real>& features) DVR_INLINE_LAMBDA {
    const Real share = cell.share(corner);
    sum = {mul_add(share, features.first, sum.first), mul_add(share, features.second, sum.second)};
  });
  at.set(job.features, slice.first_column, sum.first);
  if (slice.has_two()) at.set(job.features, slice.first_column + 1, sum.second);
}

/// Adds to `d_points`.
template <int Axes, class Real>
DVR_INLINE void grid_backward(const EncodingJob& job, const GridSlice& slice, const Points<Real>& at) {
  const GridCell<Real, Axes> cell(job, slice.level, at);
  const FeaturePair<Real> d = d_pair(job, slice, at);
  Real d_point[Axes];
  DVR_UNROLL
  for (int axis = 0; axis < Axes; ++axis) d_point[axis] = Real(0);
  cell.fetch(job.table, slice, [&](int corner, const FeaturePair<Real>& features) DVR_INLINE_LAMBDA {
    const Real d_share = mul_add(d.first, features.first, d.second * features.second);
    DVR_UNROLL
    for (int axis = 0; axis < Axes; ++axis) d_point[axis] = mul_add(d_share, cell.share(corner, axis), d_point[axis]);
  });
  DVR_UNROLL
  for (int axis = 0; axis < Axes; ++axis) at.add(job.d_points, job.part.first_input + axis, d_point[axis]);
}

/// Calls `add(row, first, second)` with the derivative by the two weights of each corner on one side of the first axis.
template <int Axes, class Real, class Add>
DVR_INLINE void table_terms(const GridCell<Real, Axes>& cell, const FeaturePair<Real>& d, int side, Add add) {
  DVR_UNROLL
  for (int pair = 0; pair < cell.corners / 2; ++pair) {
    const Real share = cell.share(2 * pair + side);
    add(cell.row(2 * pair + side), summed_part(share * d.first), summed_part(share * d.second));
  }
}

/// Calls `action` with the grid's number of axes as a constant.
template <class Action>
inline void with_axes(const EncodingPart& grid, Action action) {
  if (grid.inputs == 2) return action(std::integral_constant<int, 2>());
  if (grid.inputs == 3) return action(std::integral_constant<int, 3>());
  action(std::integral_constant<int, max_grid_axes>());
}

DVR_KERNELS_END
#endif
