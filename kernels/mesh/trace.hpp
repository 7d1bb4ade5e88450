// Rays through a hierarchy of boxes. The lanes of a packet share one stack.
#if defined(DIFFDVR_KERNELS_MESH_TRACE_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MESH_TRACE_HPP
#undef DIFFDVR_KERNELS_MESH_TRACE_HPP
#else
#define DIFFDVR_KERNELS_MESH_TRACE_HPP
#endif

#include "kernels/march/ray.hpp"
#include "kernels/mesh/view.hpp"

DVR_KERNELS_BEGIN

template <class Real>
class BoxTest {
 public:
  DVR_INLINE BoxTest(const Vec3<Real>& origin, const Vec3<Real>& direction)
      : per_direction_{reciprocal(direction.x), reciprocal(direction.y), reciprocal(direction.z)},
        shift_(-(origin * per_direction_)) {}

  /// The distance at which it enters the node's box; `no_hit` unless it is in there between `near` and `far`.
  DVR_INLINE Real enter(const BvhNode& node, Real near, Real far) const {
    DVR_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real low = mul_add(Real(vec3<float>(node.low)[axis]), per_direction_[axis], shift_[axis]);
      const Real high = mul_add(Real(vec3<float>(node.high)[axis]), per_direction_[axis], shift_[axis]);
      near = max(min(low, high), near);
      far = min(max(low, high), far);
    }
    return select(near <= far, near, Real(no_hit));
  }

 private:
  DVR_INLINE static Real reciprocal(const Real& x) { return Real(1) / select(abs(x) > Real(1e-20F), x, Real(1e-20F)); }

  Vec3<Real> per_direction_, shift_;
};

/// The test is watertight, as in Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013: a vertex has one
/// place in the plane across the ray, whichever triangle asks, and the side of an edge is found exactly. A ray on an
/// edge or a vertex is moved by an infinitely small step, as by Edelsbrunner and Mücke, "Simulation of Simplicity",
/// 1990, and so it meets just one of the triangles there.
template <class Real>
class TriangleTest {
 public:
  DVR_INLINE TriangleTest(const Vec3<Real>& origin, const Vec3<Real>& direction) : origin_(origin) {
    const Real per_length = Real(1) / norm(direction);
    const Vec3<Real> ahead = direction * per_length;
    const auto leans = abs(ahead.x) > abs(ahead.z);
    right_ = {select(leans, -ahead.y, Real(0)), select(leans, ahead.x, -ahead.z), select(leans, Real(0), ahead.y)};
    up_ = cross(ahead, right_);
    ahead_ = ahead * per_length;
  }

  /// Calls `visitor.meet(mask, distance, sign, face)`. The sign is 1 where the ray leaves through the triangle's front.
  template <class Visitor>
  DVR_INLINE void test(const LeafTriangle& triangle, Visitor& visitor) const {
    const Across a = across(triangle.corners[0]), b = across(triangle.corners[1]), c = across(triangle.corners[2]);
    const Real sides = side(b, c) + side(c, a) + side(a, b);
    const auto meets = abs(sides) > Real(2.5F);
    if (!any(meets)) return;
    const Real u = area(b, c), v = area(c, a), w = area(a, b), first = along(a.offset, ahead_);
    const Real further = mul_add(v, along(b.offset, ahead_) - first, w * (along(c.offset, ahead_) - first));
    visitor.meet(meets, first + further / (u + v + w), compare(sides, Real(0)), Real(triangle.face));
  }

 private:
  struct Across {
    Vec3<Real> offset;
    Real x, y;
  };

  /// Spelled out, as the compiler might fuse a `dot` in one way here and in another there.
  DVR_INLINE static Real along(const Vec3<Real>& a, const Vec3<Real>& b) {
    return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
  }

  DVR_INLINE Across across(const Triple<float>& corner) const {
    const Vec3<Real> offset = vec3<Real>(corner) - origin_;
    return {offset, along(offset, right_), along(offset, up_)};
  }

  DVR_INLINE static Real area(const Across& a, const Across& b) {
    return max(abs(mul_add(a.x, b.y, -(a.y * b.x))), Real(1e-30F));
  }

  DVR_INLINE static Real side(const Across& a, const Across& b) {
    const Real left = a.x * b.y, right = a.y * b.x, rounded = compare(left, right);
    if (!any(abs(rounded) < Real(0.5F))) return rounded;
    const Real errors = compare(mul_add(a.x, b.y, -left), mul_add(a.y, b.x, -right));
    const Real moved = Real(2) * compare(a.y, b.y) + compare(b.x, a.x);
    return compare(Real(8) * rounded + Real(4) * errors + moved, Real(0));
  }

  Vec3<Real> origin_, right_, up_, ahead_;
};

/// The stack of nodes that wait for their nearer siblings.
template <class Real>
class Postponed {
 public:
  DVR_INLINE void push(int content, const Real& distance) { entries_[depth_++] = {content, distance}; }

  /// Drops those that a hit has since put beyond `far`. False if none is left.
  DVR_INLINE bool pop(const Real& far, int& content) {
    while (depth_ > 0) {
      const Entry entry = entries_[--depth_];
      content = entry.content;
      if (any(entry.distance <= far)) return true;
    }
    return false;
  }

 private:
  struct alignas(2 * sizeof(Real)) Entry {
    int content;
    Real distance;
  };

  Entry entries_[BvhNode::max_depth];
  int depth_ = 0;
};

/// Tests the triangles whose boxes lie between `visitor.near` and `visitor.far`, near ones first.
template <class Real, class Visitor>
DVR_INLINE void traverse(const RenderJob<float>& job, const BvhView& bvh, const Line<Real>& line, Visitor& visitor) {
  const Vec3<Real> direction = to_index_space(line.direction, job.march);
  const BoxTest<Real> boxes(line.anchor, direction);
  const auto reaches = [](const Real& distance) DVR_INLINE_LAMBDA { return any(distance < Real(no_hit)); };
  if (!reaches(boxes.enter(bvh.nodes[0], visitor.near, visitor.far))) return;
  const TriangleTest<Real> triangles(line.anchor, direction);
  Postponed<Real> postponed;
  int content = bvh.nodes[0].content;
  do {
    while (content >= 0) {
      const BvhNode first = bvh.nodes[content], second = bvh.nodes[content + 1];
      const Real to_first = boxes.enter(first, visitor.near, visitor.far);
      const Real to_second = boxes.enter(second, visitor.near, visitor.far);
      const bool in_first = reaches(to_first), in_second = reaches(to_second);
      const bool takes_second = in_first ? any(both(to_second < to_first, to_first < Real(no_hit))) : in_second;
      if (in_first && in_second)
        postponed.push(takes_second ? first.content : second.content, takes_second ? to_first : to_second);
      content = takes_second ? second.content : first.content;
      if (!in_first && !in_second && !postponed.pop(visitor.far, content)) return;
    }
    for (int i = BvhNode::first_of(content); i < BvhNode::end_of(content); ++i)
      triangles.test(bvh.triangles[i], visitor);
  } while (postponed.pop(visitor.far, content));
}

/// One pixel, or one packet of them, of a job.
template <class Real>
struct TracedPixel {
  Mask<Real> is_inside;
  Index<Real> index;   ///< in its view
  std::int64_t first;  ///< of that view
  Line<Real> line;

  DVR_INLINE TracedPixel(const RenderJob<float>& job, int view, const Real& column, const Real& row)
      : is_inside(both(column < Real(job.width), row < Real(job.height))),
        index(pixel_index(job, column, row)),
        first(view * job.area()),
        line(pixel_line<Real>(job, view, column, row)) {}

  DVR_INLINE Real unless_outside(const Real& near) const { return select(is_inside, near, Real(no_hit)); }

  DVR_INLINE void store(float* numbers, const Real& number) const {
    each_lane(is_inside, [&](int at, float lane) DVR_INLINE_LAMBDA { numbers[first + at] = lane; }, index, number);
  }
};

/// Triangles at one distance take their turns by their numbers.
template <class Real>
struct NearestVisitor {
  Real near, last_face, far = Real(no_hit), face = Real(-1);

  DVR_INLINE void meet(const Mask<Real>& meets, const Real& distance, const Real& /*sign*/, const Real& met) {
    const auto is_later = Real(2) * compare(distance, near) + compare(met, last_face) > Real(0);
    const auto is_sooner = Real(2) * compare(distance, far) + compare(met, face) < Real(0);
    const auto is_taken = both(meets, both(is_later, is_sooner));
    far = select(is_taken, distance, far);
    face = select(is_taken, met, face);
  }
};

template <class Real>
DVR_INLINE void trace(const NearestJob& job, int view, const Real& column, const Real& row) {
  const TracedPixel<Real> pixel(job, view, column, row);
  NearestVisitor<Real> visitor{-pixel.line.lead, Real(-1)};
  if (job.last.distances != nullptr)
    visitor = {load(job.last.distances + pixel.first, pixel.index), load(job.last.faces + pixel.first, pixel.index)};
  visitor.near = pixel.unless_outside(visitor.near);
  traverse(job, job.bvh, pixel.line, visitor);
  pixel.store(job.next.distances, visitor.far);
  pixel.store(job.next.faces, visitor.face);
}

template <class Real>
struct CrossingsVisitor {
  const CrossingsJob& job;
  const TracedPixel<Real>& pixel;
  Real near, far = Real(no_hit), count = Real(0);

  DVR_INLINE void meet(const Mask<Real>& meets, const Real& distance, const Real& sign, const Real& face) {
    const auto counts = both(meets, distance > near);
    const Real slot = count - Real(job.first);
    const auto note = [&](int at, int own_slot, float own_distance, float code) DVR_INLINE_LAMBDA {
      const std::int64_t place = own_slot * job.area() * job.view_count + pixel.first + at;
      job.hits.distances[place] = own_distance;
      job.hits.faces[place] = code;
    };
    each_lane(both(counts, both(slot >= Real(0), slot < Real(CrossingsJob::per_round))), note, pixel.index,
              to_index(slot), distance, sign * (face + Real(1)));
    count = select(counts, count + Real(1), count);
  }
};

template <class Real>
DVR_INLINE void trace(const CrossingsJob& job, int view, const Real& column, const Real& row) {
  const TracedPixel<Real> pixel(job, view, column, row);
  CrossingsVisitor<Real> visitor{job, pixel, pixel.unless_outside(-pixel.line.lead)};
  traverse(job, job.bvh, pixel.line, visitor);
  pixel.store(job.counts, visitor.count);
}

DVR_KERNELS_END
#endif
