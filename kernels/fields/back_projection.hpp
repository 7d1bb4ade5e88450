// The derivative by the voxels under `depth_only`, block by block.
//
// There a sample's term does not depend on the samples before it. So a block of cells can gather the terms of all the
// rays that cross it, in many views, before it hands them on to the grid. That costs the same however far apart the
// rays are. Where the function is linear over a block's values, no sample is fetched at all.
#if defined(DIFFDVR_KERNELS_FIELDS_BACK_PROJECTION_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_BACK_PROJECTION_HPP
#undef DIFFDVR_KERNELS_FIELDS_BACK_PROJECTION_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_BACK_PROJECTION_HPP
#endif

#include "kernels/fields/grid.hpp"
#include "kernels/fields/node_window.hpp"
#include "kernels/march/replay.hpp"

DVR_KERNELS_BEGIN

/// What `WeightedRays` keeps of one.
template <class Real>
struct WeightedRay {
  Rgba<Real> start, stride;

  DVR_INLINE Ray<Real> ray() const { return {first_three(start), first_three(stride), start.a}; }
  DVR_INLINE const Real& weight() const { return stride.a; }
};

/// A ray that turned opaque has no samples beyond that place, which only a replay can find.
template <class Real, class AnyMedium>
DVR_INLINE WeightedRay<Real> weighted_ray(Replay<Real, false> replay, const AnyMedium& medium, const Real& alpha,
                                          Mode mode) {
  const Ray<Real>& ray = replay.ray;
  const auto may_stop = Real(mode == Mode::composite ? 1 - 2 * min_transmittance : 3e38F) <= alpha;
  Real steps = ray.steps;
  if (any(may_stop)) {
    Receiver nobody;
    Replayer<Real, AnyMedium, Receiver> replayer{replay, medium, nobody};
    for (Real i(0); any(both(i < steps, may_stop)); i = i + Real(1)) {
      const auto is_left = i < steps;
      replayer.take(Step<Real>{select(is_left, i, Real(0)), select(is_left, ray.coverage(i), Real(0)), is_left});
      steps = select(replayer.transmittance().remains(), steps, min(steps, i + Real(1)));
    }
  }
  const Vec3<Real> start = ray.position(Real(0));
  return {{start.x, start.y, start.z, steps},
          {ray.stride.x, ray.stride.y, ray.stride.z, select(steps > Real(0), replay.blend.d_depth(), Real(0))}};
}

/// The pixels of one view whose rays may cross a block.
struct BlockShadow {
  int column, row, columns, rows;
  int rays_per_node;  ///< at most

  DVR_INLINE int count() const { return columns * rows; }

  /// In its view. An index beyond the last gives the last.
  template <class Real>
  DVR_INLINE Index<Real> pixel(const Real& index, int width) const {
    const Real own = min(index, Real(count() - 1)), down = floor((own + Real(0.5F)) / Real(columns));
    return to_index(mul_add(down, Real(width - columns), own + Real(row * width + column)));
  }
};

/// A block's cells.
struct CellBlock {
  static constexpr int cells = WeightedRays::block_cells;

  Vec3<float> first;

  DVR_INLINE CellBlock(const Triple<int>& size, int number) {
    const int across = WeightedRays::blocks_along(size.x), down = WeightedRays::blocks_along(size.y);
    first = vec3<float>(Vec3<int>{number % across, number / across % down, number / across / down} * int{cells});
  }

  /// One of the few that together have all its nodes as their corners.
  static constexpr int probes_along = cells / 2 + 1, probes = probes_along * probes_along * probes_along;
  template <class Real>
  DVR_INLINE Vec3<Real> probe(const Real& index, const Triple<int>& size) const {
    const auto over = [](const Real& x)
                          DVR_INLINE_LAMBDA { return floor((x + Real(0.5F)) * Real(1.0F / probes_along)); };
    const Real row = over(index), plane = over(row);
    const Vec3<Real> place{index - row * Real(probes_along), row - plane * Real(probes_along), plane};
    const Vec3<float> last =
        min(first + Vec3<float>{cells - 1, cells - 1, cells - 1}, vec3<float>(size) - Vec3<float>{2, 2, 2});
    return min(vec3<Real>(first) + place * Real(2), vec3<Real>(last));
  }

  /// A point p is seen at (x, y) = (X, Y) / S from the image's middle, where X, Y and S are affine in p.
  DVR_INLINE BlockShadow shadow(const FieldAdjointJob& job, int view) const {
    using Vector = Vec3<double>;
    constexpr double half = cells / 2.0 + 0.05;  // with a margin for rounding
    const ViewRays<float>& rays = job.views[view];
    const auto in_nodes = [&](const Triple<float>& world)
                              DVR_INLINE_LAMBDA { return to_index_space(vec3<double>(world), job.march); };
    const bool is_parallel = vec3<float>(rays.direction_x) == Vec3<float>{};
    const Vector along = in_nodes(rays.direction);
    const Matrix3<double> axes{{is_parallel ? vec3<double>(rays.anchor_x) : in_nodes(rays.direction_x),
                                is_parallel ? vec3<double>(rays.anchor_y) : in_nodes(rays.direction_y), along}};
    Matrix3<double> map = axes.transposed().inverse(0);
    const Vector eye = vec3<double>(rays.anchor) - along * (is_parallel ? 0.0 : rays.lead);
    Vector middle =
        map * (vec3<double>(first) + Vector{cells / 2.0, cells / 2.0, cells / 2.0 + job.march.brick.offset} - eye);
    if (is_parallel) map.rows[2] = {};
    if (is_parallel) middle.z = 1;

    const double depth = map.reach({half, half, half}).z, nearest = middle.z - depth;
    if (middle.z + depth <= 0) return {};
    const auto area = static_cast<int>(job.area());
    if (!(nearest > 1e-3 * depth)) return {0, 0, job.width, job.height, area};
    Vector low{1e30, 1e30, 0}, high = -low;
    for (int corner = 0; corner < 8; ++corner) {
      const Vector seen =
          middle +
          map * (vec3<double>(Vec3<int>{corner % 2, corner / 2 % 2, corner / 4}) * 2.0 - Vector{1, 1, 1}) * half;
      low = min(seen / seen.z, low);
      high = max(seen / seen.z, high);
    }

    BlockShadow found{};
    double rays_per_node = 1;
    const auto span = [&](int axis, int pixels, double shift, int& start, int& count) DVR_INLINE_LAMBDA {
      const double to_pixel = (pixels - 1) / 2.0 - shift;
      start = static_cast<int>(min(max(-floor(-low[axis] - to_pixel), 0.0), 1.0 * pixels));
      count = static_cast<int>(min(max(floor(high[axis] + to_pixel) + 1, 1.0 * start), 1.0 * pixels)) - start;
      // The samples that add to one node are at most two cells apart along each axis.
      const auto slope = [&](double x) DVR_INLINE_LAMBDA { return magnitudes(map.rows[axis] - map.rows[2] * x); };
      rays_per_node *= floor(dot(max(slope(low[axis]), slope(high[axis])), {2.01, 2.01, 2.01}) / nearest) + 1;
    };
    span(0, job.width, job.subpixel.x, found.column, found.columns);
    span(1, job.height, job.subpixel.y, found.row, found.rows);
    found.rays_per_node = static_cast<int>(min(rays_per_node, 1.0 * found.count()));
    return found;
  }
};

/// The slope of absorption by the value, if that is the same for all values from `low` to `high`.
struct BlockSlope {
  bool is_constant;
  float value;

  template <class Transfer>
  DVR_INLINE BlockSlope(const Transfer& transfer, TransferKind kind, float low, float high) {
    const TablePosition<float> a = transfer.find(low), b = transfer.find(high);
    is_constant = kind != TransferKind::gaussians && a.segment == b.segment && a.per_value == b.per_value;
    value = transfer.shade(a).slope.a;
  }

  DVR_INLINE bool is_zero() const { return is_constant && value == 0; }
};

/// The block's nodes, and one more on each side, for samples that rounding has put just outside.
inline constexpr int block_side = CellBlock::cells + 3;

class BlockWindow : public NodeWindow<1, block_side * block_side * block_side> {
 public:
  /// `weight` is the greatest of the rays.
  DVR_INLINE BlockWindow(const FieldAdjointJob& job, const CellBlock& block, float weight, int* counts)
      : NodeWindow(job, {0, weight}, counts), step_(job.march.step) {
    first_node = block.first - Vec3<float>{1, 1, 1};
    row_length = block_side;
    slice_length = block_side * block_side;
  }

  DVR_INLINE Vec3<int> in_grid(int node) const {
    return vec3<int>(first_node) +
           Vec3<int>{node % block_side, node / block_side % block_side, node / (block_side * block_side)};
  }

  template <class Real, class AnyMedium>
  DVR_INLINE void add_ray(const Mask<Real>& mask, const WeightedRay<Real>& weighted, const AnyMedium& medium,
                          const BlockSlope& slope) const {
    const Ray<Real> ray = weighted.ray();
    SampleRun<Real> run{Real(0), select(mask, ray.sample_count(), Real(0))};
    DVR_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      run.keep_between(ray.start[axis], ray.stride[axis], first_node[axis] + 1,
                       first_node[axis] + 1 + CellBlock::cells);
    const Real d_absorption = weighted.weight() * Real(step_), limit(max_term);
    if (slope.is_constant) {
      const Real d_value = d_absorption * Real(slope.value);
      for (Real i = run.first; any(i < run.end); i = i + Real(1))
        add(i < run.end, locate(ray.position(i), medium.field.filter()), d_value * ray.coverage(i), limit);
      return;
    }
    for (Real i = run.first; any(i < run.end); i = i + Real(1)) {
      const auto sample = medium.field.sample(ray.position(select(i < run.end, i, Real(0))));
      const Real rise = medium.transfer.shade(medium.transfer.find(sample.value)).slope.a;
      add(i < run.end, sample.at, d_absorption * rise * ray.coverage(i), limit);
    }
  }

 private:
  float step_;
};

/// Calls `take(view, first, end)` for runs of each shadow's pixels, and `flush()` whenever the window could not hold
/// the next, and at the end.
template <class Take, class Flush>
DVR_INLINE void for_each_run(const BlockShadow* shadows, int count, const Take& take, const Flush& flush) {
  int load = 0;
  for (int view = 0; view < count; ++view) {
    const int pixels = shadows[view].count(), crowd = shadows[view].rays_per_node;
    const int length = crowd <= BlockWindow::max_rays ? pixels : BlockWindow::max_rays;
    const int rays = crowd < length ? crowd : length;
    for (int first = 0; first < pixels; first += length) {
      if (load + rays > BlockWindow::max_rays) {
        flush();
        load = 0;
      }
      load += rays;
      take(view, first, first + length < pixels ? first + length : pixels);
    }
  }
  flush();
}

DVR_KERNELS_END
#endif
