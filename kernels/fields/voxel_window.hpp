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
#include "kernels/fields/node_sums.hpp"
#include "kernels/march/replay.hpp"

DVR_KERNELS_BEGIN

template <int Channels>
class VoxelWindow {
 public:
  /// In nodes. The sums take 36 KiB or so, and a side that is no multiple of 32 spreads them over a GPU's banks.
  static constexpr int side = Channels == 1 ? 34 : 22, depth = Channels == 1 ? 8 : 5;
  static constexpr int nodes = side * side * depth, capacity = nodes * Channels;

  /// `counts` holds `capacity` zeros. `sensitivity` is the greatest of the tile's rays.
  DVR_INLINE VoxelWindow(const FieldAdjointJob& job, const Tile& tile, const Sensitivity<float>& sensitivity,
                         int* counts)
      : job_(job), scales_(job.sums, sensitivity), counts_(counts) {
    constexpr float middle = (Tile::side - 1) / 2.0F;
    const Line<float> line = pixel_line<float>(job, tile.view, tile.column + middle, tile.row + middle);
    const Vec3<float> along = to_index_space(line.direction, job.march);
    axis_ = abs(along.x) > max(abs(along.y), abs(along.z)) ? 0 : abs(along.y) > abs(along.z) ? 1 : 2;
    rises_ = along[axis_] > 0;
    slant_ = along / along[axis_];
    center_ = line.anchor - slant_ * line.anchor[axis_];
    row_ = axis_ == 0 ? depth : side;
    slice_ = axis_ == 2 ? side * side : side * depth;
    const Vec3<int> size = vec3<int>(job.march.size);
    slab_count_ = (size[axis_] - 2) / (depth - 1) + 1;
    // The tile's spare bit lets each ray add twice its `ray_counts`, in this many terms.
    term_limit_ = TileScale::ray_counts * min(1.0F, 2 / job.sums.scales->terms_per_sum);
  }

  DVR_INLINE int slab_count() const { return slab_count_; }

  /// Slabs count in the rays' direction. Flush first.
  DVR_INLINE void move_to(int slab) {
    const auto first = static_cast<float>((rises_ ? slab : slab_count_ - 1 - slab) * (depth - 1));
    const Vec3<float> middle = center_ + slant_ * (first + (depth - 1) / 2.0F);
    const auto start = [&](int axis) DVR_INLINE_LAMBDA {
      return axis == axis_ ? first : floor(middle[axis] - (side - 2) / 2.0F);
    };
    origin_ = {start(0), start(1), start(2)};
  }

  /// The first sample beyond this slab. A ray that runs the other way is done in one go.
  template <class Real>
  DVR_INLINE Real end_of(const Ray<Real>& ray) const {
    const Real sign(rises_ ? 1 : -1), face(origin_[axis_] + (rises_ ? depth - 1 : 0));
    const Real start = ray.start[axis_], stride = ray.stride[axis_];
    const Real nearest = floor((face - start) / stride + Real(0.5F)), there = mul_add(nearest, stride, start);
    const Real end = select(rises_ ? there < face : there >= face, nearest + Real(1), nearest);
    return select(stride * sign > Real(0), min(end, ray.sample_count()), ray.sample_count());
  }

  /// The greatest term of the samples from `first` up to `end` that the window may take: none unless it holds them all.
  template <class Real>
  DVR_INLINE Real limit_for(const Ray<Real>& ray, const Real& first, const Real& end) const {
    const auto inside = both(holds(ray.position(first)), holds(ray.position(end - Real(1))));
    return select(inside, Real(term_limit_), Real(0));
  }

  /// The same for one cell.
  template <class Real>
  DVR_INLINE Real limit_for(const Vec3<Real>& cell) const {
    return select(holds(cell), Real(term_limit_), Real(0));
  }

  template <class Real>
  DVR_INLINE void add(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& d_value, const Real& limit,
                      int channel = 0) const {
    const Real term = d_value * Real(scales_[channel].to_tile);
    const auto is_large = both(mask, abs(term) > limit);
    if (any(is_large))
      add_to_nodes(job_.sums.counts + channel, Channels, job_.march.size, is_large, at,
                   term * Real(scales_[channel].to_batch));
    add_here(both(mask, both(abs(term) <= limit, abs(term) > Real(0))), at, term, channel);
  }

  template <class Real>
  DVR_INLINE void add(const Mask<Real>& mask, const CellPosition<Real>& at, const Rgba<Real>& d_value,
                      const Real& limit) const {
    // The weights of a ray's colours add up to at most 1, so these cannot overflow however many there are.
    const Real color_limit = select(limit > Real(0), Real(TileScale::ray_counts), Real(0));
    add(mask, at, d_value.r, color_limit, 0);
    add(mask, at, d_value.g, color_limit, 1);
    add(mask, at, d_value.b, color_limit, 2);
    add(mask, at, d_value.a, limit, 3);
  }

  /// Where the grid keeps the sums of one of the `nodes`.
  DVR_INLINE std::int64_t* place_of(int node) const {
    const int z = axis_ == 2 ? node / (side * side) : node / (side * depth), in_slice = node - z * slice_;
    const int y = axis_ == 0 ? in_slice / depth : in_slice / side, x = in_slice - y * row_;
    return in_grid(vec3<int>(origin_) + Vec3<int>{x, y, z});
  }

  DVR_INLINE bool has_sums(int node) const {
    int any_count = 0;
    for (int channel = 0; channel < Channels; ++channel) any_count |= counts_[channel * nodes + node];
    return any_count != 0;
  }

  /// Moves a node's sums to their place.
  DVR_INLINE void flush(int node, std::int64_t* place) const {
    for (int channel = 0; channel < Channels; ++channel) {
      int& count = counts_[channel * nodes + node];
      add_in_batch(place + channel, static_cast<float>(count) * scales_[channel].to_batch);
      count = 0;
    }
  }

 private:
  template <class Real>
  DVR_INLINE auto holds(const Vec3<Real>& position) const {
    const auto along = [&](int axis) DVR_INLINE_LAMBDA {
      const float cells = axis == axis_ ? depth - 1 : side - 1;
      return both(position[axis] >= Real(origin_[axis]), position[axis] < Real(origin_[axis] + cells));
    };
    return both(both(along(0), along(1)), along(2));
  }

  DVR_INLINE std::int64_t* in_grid(const Vec3<int>& node) const {
    const Triple<int>& size = job_.march.size;
    return job_.sums.counts + (static_cast<std::int64_t>(node.z * size.y + node.y) * size.x + node.x) * Channels;
  }

  template <class Real>
  DVR_INLINE void add_here(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& term, int channel) const {
    if (!any(mask)) return;
    const Vec3<Real> local = at.cell - vec3<Real>(origin_);
    const Real node = mul_add(local.z, Real(slice_), mul_add(local.y, Real(row_), local.x));
    const CornerGradients<Real> d_corners(at.fraction, term);
    const auto counts = [&](int corner)
                            DVR_INLINE_LAMBDA { return rounded(d_corners.edge(corner), d_corners.side(corner)); };
    const auto add_lane = [sums = counts_ + channel * nodes, row = row_, slice = slice_](
                              int first, auto... each) DVR_INLINE_LAMBDA {
      int corner = 0;
      ((add_in_tile(sums + first + corner / 4 * slice + corner / 2 % 2 * row + corner % 2, each), ++corner), ...);
    };
    each_lane(mask, add_lane, whole_part(node).index, counts(0), counts(1), counts(2), counts(3), counts(4), counts(5),
              counts(6), counts(7));
  }

  const FieldAdjointJob& job_;
  TileScales<Channels> scales_;
  int* counts_;  ///< [channel, z, y, x]
  int axis_, row_, slice_, slab_count_;
  bool rises_;
  Vec3<float> center_, slant_;  ///< of the tile's middle ray: where the axis is 0, and its change along the axis
  Vec3<float> origin_;
  float term_limit_;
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
