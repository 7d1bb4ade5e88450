// A tile's share of the derivative by the voxels.
//
// The tile's rays advance together, slab by slab along the axis nearest their direction. Within a slab they stay in a
// small window of nodes, which gathers dozens of terms for each that it hands on to the whole grid.
#if defined(DIFFDVR_KERNELS_FIELDS_VOXEL_WINDOW_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_VOXEL_WINDOW_HPP
#undef DIFFDVR_KERNELS_FIELDS_VOXEL_WINDOW_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_VOXEL_WINDOW_HPP
#endif

#include "kernels/fields/grid.hpp"
#include "kernels/fields/node_window.hpp"
#include "kernels/march/replay.hpp"

DVR_KERNELS_BEGIN

/// Along its sides, and along its slab's axis. The sums take 36 KiB or so, and a side that is no multiple of 32 spreads
/// them over a GPU's banks.
template <int Channels>
inline constexpr int window_side = Channels == 1 ? 34 : 22;
template <int Channels>
inline constexpr int window_depth = Channels == 1 ? 8 : 5;

template <int Channels>
class VoxelWindow
    : public NodeWindow<Channels, window_side<Channels> * window_side<Channels> * window_depth<Channels>> {
  using Base = NodeWindow<Channels, window_side<Channels> * window_side<Channels> * window_depth<Channels>>;
  using Base::first_node, Base::row_length, Base::slice_length, Base::max_term;
  static constexpr int side = window_side<Channels>, depth = window_depth<Channels>;

 public:
  /// `counts` holds `capacity` zeros. `sensitivity` is the greatest of the tile's rays.
  DVR_INLINE VoxelWindow(const FieldAdjointJob& job, const Tile& tile, const Sensitivity<float>& sensitivity,
                         int* counts)  // NOLINT(readability-non-const-parameter): the base adds to them
      : Base(job, sensitivity, counts) {
    constexpr float middle = (Tile::side - 1) / 2.0F;
    const Line<float> line = pixel_line<float>(job, tile.view, tile.column + middle, tile.row + middle);
    const Vec3<float> along = to_index_space(line.direction, job.march);
    axis_ = abs(along.x) > max(abs(along.y), abs(along.z)) ? 0 : abs(along.y) > abs(along.z) ? 1 : 2;
    rises_ = along[axis_] > 0;
    slant_ = along / along[axis_];
    const Vec3<float> anchor = line.anchor - Vec3<float>{0, 0, job.march.brick.offset};
    center_ = anchor - slant_ * anchor[axis_];
    row_length = axis_ == 0 ? depth : side;
    slice_length = axis_ == 2 ? side * side : side * depth;
    const Vec3<int> size = vec3<int>(job.march.size);
    slab_count_ = (size[axis_] - 2) / (depth - 1) + 1;
  }

  DVR_INLINE int slab_count() const { return slab_count_; }

  /// Slabs count in the rays' direction. Flush first.
  DVR_INLINE void move_to(int slab) {
    const auto first = static_cast<float>((rises_ ? slab : slab_count_ - 1 - slab) * (depth - 1));
    const Vec3<float> middle = center_ + slant_ * (first + (depth - 1) / 2.0F);
    const auto start = [&](int axis) DVR_INLINE_LAMBDA {
      return axis == axis_ ? first : floor(middle[axis] - (side - 2) / 2.0F);
    };
    first_node = {start(0), start(1), start(2)};
  }

  /// The first sample beyond this slab. A ray that runs the other way is done in one go.
  template <class Real>
  DVR_INLINE Real end_of(const Ray<Real>& ray) const {
    const Real sign(rises_ ? 1 : -1), face(first_node[axis_] + (rises_ ? depth - 1 : 0));
    const Real start = ray.position(Real(0))[axis_], stride = ray.stride[axis_];
    const Real nearest = floor((face - start) / stride + Real(0.5F)), there = mul_add(nearest, stride, start);
    const Real end = select(rises_ ? there < face : there >= face, nearest + Real(1), nearest);
    return select(stride * sign > Real(0), min(end, ray.sample_count()), ray.sample_count());
  }

  /// The greatest term of the samples from `first` up to `end` that the window may take: none unless it holds them all.
  template <class Real>
  DVR_INLINE Real limit_for(const Ray<Real>& ray, const Real& first, const Real& end) const {
    const auto inside = both(holds(ray.position(first)), holds(ray.position(end - Real(1))));
    return select(inside, Real(max_term), Real(0));
  }

  /// The same for one cell.
  template <class Real>
  DVR_INLINE Real limit_for(const Vec3<Real>& cell) const {
    return select(holds(cell), Real(max_term), Real(0));
  }

  /// Which of the grid's nodes one of the window's is.
  DVR_INLINE Vec3<int> in_grid(int node) const {
    const int z = axis_ == 2 ? node / (side * side) : node / (side * depth), in_slice = node - z * slice_length;
    const int y = axis_ == 0 ? in_slice / depth : in_slice / side, x = in_slice - y * row_length;
    return vec3<int>(first_node) + Vec3<int>{x, y, z};
  }

 private:
  template <class Real>
  DVR_INLINE auto holds(const Vec3<Real>& position) const {
    const auto along = [&](int axis) DVR_INLINE_LAMBDA {
      const float cells = axis == axis_ ? depth - 1 : side - 1;
      return both(position[axis] >= Real(first_node[axis]), position[axis] < Real(first_node[axis] + cells));
    };
    return both(both(along(0), along(1)), along(2));
  }

  int axis_, slab_count_;
  bool rises_;
  Vec3<float> center_, slant_;  ///< of the tile's middle ray: where the axis is 0, and its change along the axis
};

/// The window as one ray's samples in one slab add to it.
template <class Real, int Channels>
struct SlabSums {
  const VoxelWindow<Channels>& window;
  Real limit;

  template <class Value>
  DVR_INLINE void add(const Mask<Real>& mask, const CellPosition<Real>& at, const Value& d_value) const {
    window.add(mask, at, d_value, limit);
  }

  /// For a cell that the ray need not pass through.
  DVR_INLINE void add_beside(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& d_value) const {
    window.add(mask, at, d_value, window.limit_for(at.cell));
  }
};

/// Adds a ray's samples in the window's slab, and tells whether there were any.
template <class Real, class AnyMedium, int Channels>
DVR_INLINE bool replay_slab(Replay<Real, AnyMedium::is_shaded>& replay, const AnyMedium& medium,
                            const VoxelWindow<Channels>& window) {
  const Real end = window.end_of(replay.ray);
  if (!any(replay.has_samples_before(end))) return false;
  const SlabSums<Real, Channels> sums{window, window.limit_for(replay.ray, replay.next, end)};
  replay_until(replay, medium, end, FieldReceiver(sums));
  return true;
}

template <class Grid>
using WindowFor = VoxelWindow<ColorField<Grid, float> ? 4 : 1>;

DVR_KERNELS_END
#endif
