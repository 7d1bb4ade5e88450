// The first stages: where a few steps of a packet lie in a grid, what is there, and the values between.
#if defined(DIFFDVR_KERNELS_CPU_STAGES_VALUES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_STAGES_VALUES_HPP
#undef DIFFDVR_KERNELS_CPU_STAGES_VALUES_HPP
#else
#define DIFFDVR_KERNELS_CPU_STAGES_VALUES_HPP
#endif

#include <new>

#include "kernels/cpu/stages/pairs.hpp"
#include "kernels/fields/grid_view.hpp"
#include "kernels/march/ray.hpp"

DVR_KERNELS_BEGIN

/// That go through the stages together.
inline constexpr int most_steps = 16;

class StagedCells {
 public:
  /// Of the samples from `first` up to `end`. Lanes that have finished take their ray's first.
  DVR_INLINE StagedCells(const Ray<Floats>& ray, const Floats& first, const Floats& end, Filter filter) {
    int k = 0;
    for (Floats i = first; any(i < end); i = i + Floats(1), ++k) {
      const CellPosition<Floats> at = locate(ray.position(select(i < end, i, Floats(0))), filter);
      cells_[k] = {at.cell.x, at.cell.y, at.cell.z};
      fractions_[k] = {at.fraction.x, at.fraction.y, at.fraction.z};
    }
    count_ = k;
  }

  DVR_INLINE int count() const { return count_; }
  DVR_INLINE Vec3<Floats> cell(int k) const { return vec3<Floats>(cells_[k]); }
  DVR_INLINE Vec3<Floats> fraction(int k) const { return vec3<Floats>(fractions_[k]); }

  template <class Voxel>
  DVR_INLINE void find_nodes(const CellRows<Voxel>& rows, NodeOffsets* nodes) const {
    for (int k = 0, count = count_; k < count; ++k) new (nodes + k) NodeOffsets(rows.size, sizeof(Voxel), cell(k));
  }

 private:
  int count_;
  Triple<Floats> cells_[most_steps], fractions_[most_steps];  // a `Vec3` would be cleared first
};

template <class Voxel>
DVR_INLINE void fetch_pairs(const CellRows<Voxel>& rows, const StagedCells& cells, CellPairs<Voxel>* pairs) {
  const int count = cells.count();
  if constexpr (std::integral<Voxel>) {
    if (gathers_quickly() && rows.can_be_gathered()) {
      for (int k = 0; k < count; ++k) pairs[k].gather(rows, cells.cell(k));
      return;
    }
  }
  NodeOffsets nodes[most_steps];
  cells.find_nodes(rows, nodes);
  for (int k = 0; k < count; ++k) pairs[k].copy(rows, nodes[k]);
}

template <class Value>
struct StagedValues;

template <>
struct StagedValues<Floats> {
  Floats values[most_steps];
  Triple<Floats> slopes[most_steps];  ///< by the position, if they were asked for

  DVR_INLINE StagedValues(const GridView& grid, const StagedCells& cells, bool wants_slopes) {
    if (grid.layout == GridLayout::u8) {
      take<std::uint8_t>(grid, cells, wants_slopes);
    } else if (grid.layout == GridLayout::u16) {
      take<std::uint16_t>(grid, cells, wants_slopes);
    } else {
      take<float>(grid, cells, wants_slopes);
    }
  }

 private:
  template <class Voxel>
  DVR_ONE_COPY void take(const GridView& grid, const StagedCells& cells, bool wants_slopes) {
    CellPairs<Voxel> pairs[most_steps];
    fetch_pairs(CellRows(static_cast<const Voxel*>(grid.voxels), grid.size), cells, pairs);
    const Floats rate(grid.filter == Filter::nearest ? 0 : 1);
    for (int k = 0, count = cells.count(); k < count; ++k) {
      const Corners<Floats> corners = pairs[k].corners();
      const Vec3<Floats> fraction = cells.fraction(k);
      values[k] = interpolate(corners, fraction);
      if (!wants_slopes) continue;
      const Vec3<Floats> slope = d_fraction(corners, fraction, rate);
      slopes[k] = {slope.x, slope.y, slope.z};
    }
  }
};

/// Colours are interpolated as rows, so that only the result has to be turned.
template <>
struct StagedValues<Rgba<Floats>> {
  Rgba<Floats> values[most_steps];

  DVR_ONE_COPY StagedValues(const GridView& grid, const StagedCells& cells) {
    const CellRows rows(static_cast<const Rgba<float>*>(grid.voxels), grid.size);
    NodeOffsets nodes[most_steps];
    cells.find_nodes(rows, nodes);
    for (int k = 0, count = cells.count(); k < count; ++k) {
      const auto mixed = [&](int vector, const Vec3<Floats>& fraction) DVR_INLINE_LAMBDA {
        std::uint64_t offsets[lane_count];
        DVR_UNROLL
        for (int lane = vector % lane_count; lane < lane_count; lane += 4) offsets[lane] = nodes[k][lane];
        Corners<Floats> corners;
        DVR_UNROLL
        for (int i = 0; i < 8; ++i) {
          const auto row = [&](int lane) DVR_INLINE_LAMBDA {
            return load_at<Rgba<float>>(rows.at[i / 2] + i % 2, offsets[lane]);
          };
          corners.at[i] = row_vector(row, vector);
        }
        return interpolate(corners, fraction);
      };
      const Vec3<Floats> fraction = cells.fraction(k);
      const Rgba<Floats> x = along_rows(fraction.x), y = along_rows(fraction.y), z = along_rows(fraction.z);
      values[k] = turned(Rgba<Floats>{mixed(0, {x.r, y.r, z.r}), mixed(1, {x.g, y.g, z.g}), mixed(2, {x.b, y.b, z.b}),
                                      mixed(3, {x.a, y.a, z.a})});
    }
  }
};

DVR_KERNELS_END
#endif
