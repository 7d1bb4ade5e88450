// From a pixel to the samples of its ray.
#if defined(DIFFDVR_KERNELS_MARCH_RAY_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_RAY_HPP
#undef DIFFDVR_KERNELS_MARCH_RAY_HPP
#else
#define DIFFDVR_KERNELS_MARCH_RAY_HPP
#endif

#include <type_traits>

#include "kernels/fields/field.hpp"
#include "kernels/march/job.hpp"
#include "kernels/march/tile.hpp"
#include "kernels/math/matrix.hpp"

DVR_KERNELS_BEGIN

/// A pixel's ray before it meets the box. `ViewRays` explains the members.
template <class Real>
struct Line {
  Vec3<Real> anchor, direction;
  Real lead;
  Real step;                  ///< in the world
  Real reach = Real(no_hit);  ///< it ends this many `direction`s after its anchor
};

/// Only a `HeldRenderJob` has one.
template <class Real>
struct HeldRay {};

template <>
struct HeldRay<double> {
  Vec3<double> start, stride;
};

/// The part of a line inside the clipped box, in node indices. Sample i lies at start + i * stride, for every i below
/// `steps`.
template <class Real>
struct Ray {
  Vec3<Real> start, stride;
  Real steps;         ///< the ray's length in steps: 0 on a miss
  Plain<Real> pixel;  ///< in its tile
  HeldRay<Real> held;
  /// These are 0 but for a brick's part of a ray. That keeps the whole ray's `start`, so its samples have the same
  /// bits.
  Plain<Real> start_index;  ///< which is not above 0
  Plain<Real> lowest_plane;
  Plain<Real> steps_behind;  ///< that further bricks have
  bool is_part;

  /// Strictly inside the box for every sample, so that no fetch needs a clamp.
  DVR_INLINE Vec3<Real> position(const Real& i) const {
    if (!is_part) return {mul_add(i, stride.x, start.x), mul_add(i, stride.y, start.y), mul_add(i, stride.z, start.z)};
    const Real count = i - Real(start_index);
    return {mul_add(count, stride.x, start.x), mul_add(count, stride.y, start.y),
            mul_add(count, stride.z, start.z) - Real(lowest_plane)};
  }

  DVR_INLINE RayPoint<Real> point(const Real& i) const {
    if constexpr (std::is_same_v<Real, double>) {
      return {position(i), pixel, i, held.start + held.stride * i, held.stride};
    } else {
      return {position(i), pixel, plain(i), plain_vec3(position(i)), plain_vec3(stride)};
    }
  }

  DVR_INLINE Plain<Real> sample_count() const { return -floor(-plain(steps)); }

  /// The share of a whole step that sample i stands for.
  DVR_INLINE Real coverage(const Real& i) const { return saturate(steps - i); }
};

/// Narrows [enter, leave] to where anchor + t * stride lies in [0, last].
template <class Real>
DVR_INLINE void clip_to_slab(const Real& anchor, const Real& stride, const Real& last, Real& enter, Real& leave) {
  const auto crosses = abs(plain(stride)) > Plain<Real>(1e-12F);
  const Real per_index = Real(1) / select(crosses, stride, Real(1));
  const Real first_face = -anchor * per_index, last_face = (last - anchor) * per_index;
  const auto between = both(plain(anchor) >= Plain<Real>(0), plain(anchor) <= plain(last));
  enter = select(crosses, max(min(first_face, last_face), enter), enter);
  leave = select(crosses, min(max(first_face, last_face), leave), select(between, leave, Real(-3e38F)));
}

/// Narrows [enter, leave] to where anchor + t * stride lies in `kept`.
template <class Real>
DVR_INLINE void clip_to_half_space(const Vec3<Real>& anchor, const Vec3<Real>& stride, const HalfSpace& kept,
                                   Real& enter, Real& leave) {
  using P = Plain<Real>;
  const Real room = Real(kept.limit) - dot(vec3<Real>(kept.normal), anchor),
             rise = dot(vec3<Real>(kept.normal), stride);
  const auto crosses = abs(plain(rise)) > P(1e-12F);
  const Real crossing = room / select(crosses, rise, Real(1));
  const Real parallel_leave = select(plain(room) >= P(0), leave, Real(-3e38F));
  enter = select(both(crosses, plain(rise) < P(0)), max(crossing, enter), enter);
  leave = select(crosses, select(plain(rise) > P(0), min(crossing, leave), leave), parallel_leave);
}

/// Moves the samples along one axis by the few units in the last place that rounding may have put them outside.
template <class Real>
DVR_INLINE void keep_inside(Real& start, Real& stride, const Plain<Real>& last, const Plain<Real>& per_sample) {
  using P = Plain<Real>;
  const P shrink(std::is_same_v<Real, double> ? 1 - 0x1p-50 : 1 - 0x1p-21);
  const P top = last * shrink, first = min(max(plain(start), P(0)), top);
  start = with_value(start, first);
  stride = with_value(stride, min(max(plain(stride), -first * per_sample * shrink), (top - first) * per_sample));
}

template <class Real, class Number>
DVR_INLINE Vec3<Real> to_index_space(const Vec3<Real>& world, const MarchSettings<Number>& settings) {
  return vec3<Real>(settings.world_to_index[0]) * world.x + vec3<Real>(settings.world_to_index[1]) * world.y +
         vec3<Real>(settings.world_to_index[2]) * world.z;
}

/// The adjoint of `to_index_space`.
DVR_INLINE Vec3<float> from_index_space(const Vec3<float>& d_nodes, const MarchSettings<float>& settings) {
  const auto& axes = settings.world_to_index;
  return {dot(vec3<float>(axes[0]), d_nodes), dot(vec3<float>(axes[1]), d_nodes), dot(vec3<float>(axes[2]), d_nodes)};
}

/// The one sample where anchor + t * stride meets the face of `side`, if that is within [enter, leave].
template <class Real>
DVR_INLINE Ray<Real> cross_slice(const Vec3<Real>& anchor, const Vec3<Real>& stride, const HalfSpace& side,
                                 const Plain<Real>& enter, const Plain<Real>& leave) {
  using P = Plain<Real>;
  const Real rise = dot(vec3<Real>(side.normal), stride);
  const auto crosses = abs(plain(rise)) > P(1e-12F);
  const Real t = (Real(side.limit) - dot(vec3<Real>(side.normal), anchor)) / select(crosses, rise, Real(1));
  const P slack = P(1e-3F) / max(abs(plain(rise)), P(1e-3F));  // a slice may lie in a face of the box
  const auto hits = both(crosses, both(plain(t) >= enter - slack, plain(t) <= leave + slack));
  return {anchor + stride * select(hits, t, Real(0)), stride, select(hits, Real(1), Real(0))};
}

/// Its samples may lie outside by a rounding error.
template <class Real, class Number>
DVR_INLINE Ray<Real> cross_box(const Line<Real>& line, const MarchSettings<Number>& settings) {
  using P = Plain<Real>;
  const Real directions_per_step = line.step / norm(line.direction);
  const Vec3<Real> stride = to_index_space(line.direction * directions_per_step, settings);
  const Vec3<P> last{P(settings.size.x - 1), P(settings.size.y - 1), P(settings.whole_size().z - 1)};

  Real enter = -line.lead / directions_per_step, leave(3e38F);
  leave = select(plain(line.reach) < P(no_hit), line.reach / directions_per_step, leave);
  for (int plane = 0; plane < settings.clip_count; ++plane)
    clip_to_half_space(line.anchor, stride, settings.kept[plane], enter, leave);
  const Real first = enter;
  const Vec3<Real> anchor = line.anchor - vec3<Real>(settings.low);
  clip_to_slab(anchor.x, stride.x, Real(last.x), enter, leave);
  clip_to_slab(anchor.y, stride.y, Real(last.y), enter, leave);
  clip_to_slab(anchor.z, stride.z, Real(last.z), enter, leave);
  if (settings.mode == Mode::slice) {
    Ray<Real> ray = cross_slice(line.anchor, stride, settings.slice, plain(enter), plain(leave));
    ray.start = ray.start - vec3<Real>(settings.low);
    return ray;
  }
  if (settings.box_moves) enter = first - Real(floor(plain(first - enter)));
  const auto hits = plain(leave) >= plain(enter);

  Real steps = min(leave - enter, Real(settings.max_steps));
  if (settings.last_step == LastStep::full) steps = Real(floor(plain(steps)) + P(1));
  return {anchor + stride * select(hits, enter, Real(0)), stride, select(hits, steps, Real(0))};
}

/// The samples from `first` up to `end`.
template <class P>
struct SampleRun {
  P first, end;

  /// Leaves those that lie between two planes. Rounding may count a sample to the wrong side of one that it all but
  /// touches, but it does so alike for the space on either side, so each sample is counted once.
  DVR_INLINE void keep_between(const P& start, const P& stride, float low, float high) {
    const P steps_per_node = P(1) / select(abs(stride) > P(1e-20F), stride, P(1e-20F));
    const P at_low = -floor((start - P(low)) * steps_per_node), at_high = -floor((start - P(high)) * steps_per_node);
    first = min(max(first, min(at_low, at_high)), end);
    end = max(min(end, max(at_low, at_high)), first);
  }
};

/// The part of a ray through the whole volume that is the brick's, in the brick's own nodes.
template <class Real>
DVR_INLINE Ray<Real> within_brick(Ray<Real> ray, const BrickPlace& brick) {
  using P = Plain<Real>;
  SampleRun<P> run{P(0), ray.sample_count()};
  run.keep_between(plain(ray.start.z), plain(ray.stride.z), brick.first, brick.end);
  const auto hits = run.first < run.end;
  ray.steps_behind = ray.sample_count() - run.end;
  ray.steps = select(hits, min(ray.steps, Real(run.end)) - Real(run.first), Real(0));
  ray.start.z = select(hits, ray.start.z, Real(brick.offset));
  ray.start_index = select(hits, -run.first, P(0));
  ray.lowest_plane = P(brick.offset);
  ray.is_part = true;
  return ray;
}

template <class Real>
DVR_INLINE Ray<Real> kept_inside(Ray<Real> ray, const Triple<int>& size) {
  using P = Plain<Real>;
  const P per_sample = P(1) / max(ray.sample_count() - P(1), P(1));
  keep_inside(ray.start.x, ray.stride.x, P(size.x - 1), per_sample);
  keep_inside(ray.start.y, ray.stride.y, P(size.y - 1), per_sample);
  keep_inside(ray.start.z, ray.stride.z, P(size.z - 1), per_sample);
  return ray;
}

/// The pixel's offset from the middle of an image with `count` columns, or rows.
template <class P>
DVR_INLINE P from_middle(const P& index, int count) {
  return index - P(0.5F * static_cast<float>(count - 1));
}

template <class Real, class Number>
DVR_INLINE Line<Real> camera_line(const RenderJob<Number>& job, const ViewRays<Number>& view, const Plain<Real>& column,
                                  const Plain<Real>& row) {
  const Real x(from_middle(column, job.width) + Plain<Real>(job.subpixel.x));
  const Real y(from_middle(row, job.height) + Plain<Real>(job.subpixel.y));
  return {vec3<Real>(view.anchor) + vec3<Real>(view.anchor_x) * x + vec3<Real>(view.anchor_y) * y,
          vec3<Real>(view.direction) + vec3<Real>(view.direction_x) * x + vec3<Real>(view.direction_y) * y,
          Real(view.lead), Real(job.march.step)};
}

/// In its view. A place outside the image takes the nearest pixel.
template <class Number, class P>
DVR_INLINE auto pixel_index(const RenderJob<Number>& job, const P& column, const P& row) {
  return to_index(min(row, P(job.height - 1))) * job.width + to_index(min(column, P(job.width - 1)));
}

template <class Real, class Number>
DVR_INLINE Line<Real> pixel_line(const RenderJob<Number>& job, int view, const Plain<Real>& column,
                                 const Plain<Real>& row) {
  if (job.lines.anchors == nullptr) return camera_line<Real>(job, job.views[view], column, row);
  const auto pixel = pixel_index(job, column, row);
  const Rgba<Real> anchor = load(job.lines.anchors + view * job.area(), pixel);
  const Rgba<Real> direction = load(job.lines.directions + view * job.area(), pixel);
  return {{anchor.r, anchor.g, anchor.b}, {direction.r, direction.g, direction.b}, anchor.a, direction.a};
}

template <class Real, class Number>
DVR_INLINE Line<Real> spanned(Line<Real> line, const RenderJob<Number>& job, int view, const Plain<Real>& column,
                              const Plain<Real>& row) {
  if (job.spans.ends == nullptr) return line;
  const auto pixel = pixel_index(job, column, row);
  line.reach = load(job.spans.ends + view * job.area(), pixel);
  if (job.spans.starts != nullptr) line.lead = -load(job.spans.starts + view * job.area(), pixel);
  return line;
}

template <class Real>
struct PixelRay {
  Line<Real> line;
  Ray<Real> ray;
};

template <class Real, class Number>
DVR_INLINE PixelRay<Real> pixel_ray(const RenderJob<Number>& job, int view, const Plain<Real>& column,
                                    const Plain<Real>& row, bool may_be_brick = false) {
  const Line<Real> line = spanned(pixel_line<Real>(job, view, column, row), job, view, column, row);
  using P = Plain<Real>;
  Ray<Real> ray = kept_inside(cross_box(line, job.march), job.march.whole_size());
  if (may_be_brick && job.march.brick.whole_depth > 0) ray = within_brick(ray, job.march.brick);
  const auto in_tile = [](const P& x) DVR_INLINE_LAMBDA { return x - floor(x / P(Tile::side)) * P(Tile::side); };
  ray.pixel = in_tile(row) * P(Tile::side) + in_tile(column);
  return {line, ray};
}

template <class Real>
DVR_INLINE PixelRay<Real> pixel_ray(const HeldRenderJob& job, int view, const Real& column, const Real& row,
                                    bool /*may_be_brick*/ = false) {
  const Line<Real> line = spanned(camera_line<Real>(job, job.views[view], column, row), job, view, column, row);
  Line<Real> held_line = spanned(camera_line<Real>(job, job.held_views[view], column, row), job, view, column, row);
  held_line.step = job.held_step;
  Ray<Real> ray = cross_box(line, job.march);
  const Ray<Real> held = cross_box(held_line, job.march);
  if (job.march.last_step == LastStep::full) ray.steps = held.steps;
  if (job.holds_places) ray = {held.start, held.stride, ray.steps};
  ray.held = {held.start, held.stride};
  return {line, kept_inside(ray, job.march.size)};
}

DVR_KERNELS_END
#endif
