// A field in a pose: its value at a position is the greatest at the roots there, and without a root space is empty.
//
// A sample stands for the half step before it and the half step after. Its `coverage` is the share of that which lies
// in the posed box, so the image follows the box's faces smoothly, and their movement is in the derivatives.
#if defined(DIFFDVR_KERNELS_FIELDS_POSED_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_POSED_HPP
#undef DIFFDVR_KERNELS_FIELDS_POSED_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_POSED_HPP
#endif

#include "kernels/fields/field.hpp"
#include "kernels/fields/node_sums.hpp"
#include "kernels/pose/implicit.hpp"
#include "kernels/pose/sample_root.hpp"

DVR_KERNELS_BEGIN

/// Roots are sought in floats, whatever the samples are in.
template <class Real>
using Sought = std::conditional_t<std::is_same_v<Real, double>, float, Plain<Real>>;

/// What the three kinds of a posed sample share.
template <class Real, class Number>
struct PosedPoint {
  const PoseView<Number>& pose;
  Vec3<Real> position, root;

  DVR_INLINE Vec3<Real> place() const { return into_box(pose.lattice, root); }

  /// From a derivative by the inner field's position. Outside the box, that stays on its face.
  DVR_INLINE Vec3<Real> d_root(const Vec3<Real>& d_inner) const {
    return unless_outside(d_inner * vec3<Real>(pose.lattice.spacing));
  }

  DVR_INLINE Vec3<Real> unless_outside(const Vec3<Real>& d_place) const {
    const Vec3<Real> beyond = magnitudes(root - place());
    const auto along = [&](int axis)
                           DVR_INLINE_LAMBDA { return select(beyond[axis] > Real(0), Real(0), d_place[axis]); };
    return {along(0), along(1), along(2)};
  }

  DVR_INLINE Pull<Real> pull(const Vec3<Real>& d) const { return pull_back(pose.lattice, place(), position, d); }
};

/// Its value is a sample's coverage.
template <class Real, class Number>
struct CoverageSample {
  const PosedPoint<Real, Number>& at;
  Vec3<Real> slope;  ///< by the root

  DVR_INLINE Pull<Real> pull(const Real& d_coverage) const { return at.pull(slope * d_coverage); }

  template <class Sums>
  DVR_INLINE void backward(const Mask<Real>& /*mask*/, const Real& /*d_coverage*/, const Sums& /*sums*/) const {}
};

template <class Real, class Number, class InnerSample>
struct PosedSample {
  using Value = decltype(InnerSample::value);

  PosedPoint<Real, Number> at;
  SampleRoot<Sought<Real>> root;
  InnerSample inner;
  Value value;
  Real coverage;

  DVR_INLINE Pull<Real> pull(const Value& d_value) const { return at.pull(at.d_root(inner.d_position(d_value))); }
  DVR_INLINE Vec3<Real> d_position(const Value& d_value) const { return pull(d_value).d_position; }

  DVR_INLINE void backward(const Mask<Real>& mask, const Value& d_value, const DirectSums& sums) const {
    inner.backward(both(mask, coverage > Real(0)), d_value, NodeSums{sums, at.pose.nodes});
  }

  DVR_INLINE Mask<Real> is_on_face() const { return both(coverage > Real(0), coverage < Real(1)); }

  DVR_INLINE CoverageSample<Real, Number> face() const {
    const Vec3<Real> depth = root.depths(at.pose.lattice, at.root),
                     middle = vec3<Real>(at.pose.lattice.last) * Real(0.5F);
    const Real least = select(is_on_face(), min(min(depth.x, depth.y), depth.z), Real(-3e38F));
    const auto along = [&](int axis) DVR_INLINE_LAMBDA {
      return select(depth[axis] <= least, compare(middle[axis], at.root[axis]) * root.per_cell[axis], Real(0));
    };
    return {at, {along(0), along(1), along(2)}};
  }
};

/// The gradient by the position is g = J^-T n, where n is the one by the place.
template <class Real, class Number, class InnerGradient>
struct PosedGradient {
  const PosedPoint<Real, Number>& at;
  InnerGradient inner;
  Matrix3<Real> inverse;
  Vec3<Real> value;

  DVR_INLINE Vec3<Real> d_inner(const Vec3<Real>& d_value) const {
    return (inverse * d_value) * vec3<Real>(at.pose.lattice.spacing);
  }

  // With m = J^-1 d_value, the loss changes by m . dn - g . dJ m, and dJ m is the change of dF along m.
  DVR_INLINE Pull<Dual<Real>> pull(const Vec3<Real>& d_value) const {
    using D = Dual<Real>;
    const auto duals = [](const Vec3<Real>& v, const Vec3<Real>& tangent)
                           DVR_INLINE_LAMBDA { return Vec3<D>{{v.x, tangent.x}, {v.y, tangent.y}, {v.z, tangent.z}}; };
    const Vec3<D> place = duals(at.place(), inverse * d_value), position = vec3<D>(at.position);
    const Linearized<D> here = linearize(at.pose.lattice, place, position);
    const Vec3<D> bend = here.jacobian.transposed_times(vec3<D>(value));
    const Vec3<Real> d_root = at.d_root(inner.d_position(d_inner(d_value))) -
                              at.unless_outside({bend.x.tangent, bend.y.tangent, bend.z.tangent});
    return {place, duals(value, inverse.transposed_times(d_root)), position + here.miss, here.sum};
  }

  DVR_INLINE void backward(const Mask<Real>& mask, const Vec3<Real>& d_value, const DirectSums& sums) const {
    inner.backward(mask, d_inner(d_value), NodeSums{sums, at.pose.nodes});
  }
};

template <class Inner, class Number>
struct Posed {
  Inner inner;
  const PoseView<Number>& pose;

  template <class Real>
  DVR_INLINE auto sample(const RayPoint<Real>& point) const {
    using P = Sought<Real>;
    const Vec3<Real> position = point + vec3<Real>(pose.box_low);
    const Vec3<P> sought = vec3<P>(point.held) + vec3<P>(pose.box_low);
    const SampleRoot<P> root = find_root(inner, pose, sought, vec3<P>(point.stride));
    const Vec3<Real> place = refined(root, sought, position);
    const Real coverage = std::is_same_v<Real, P> ? Real(root.coverage) : root.coverage_at(pose.lattice, place);
    const auto own = inner.sample(at_rest(pose, place));
    return PosedSample<Real, Number, std::remove_const_t<decltype(own)>>{
        {pose, position, place}, root, own, own.value, coverage};
  }

  template <class Real, class InnerSample>
    requires ShadableField<Inner, Real>
  DVR_INLINE auto gradient(const PosedSample<Real, Number, InnerSample>& sample) const {
    const auto own = inner.gradient(sample.inner);
    const Matrix3<Real> inverse = jacobian(sample.at).inverse(pose.lattice.min_determinant);
    return PosedGradient<Real, Number, std::remove_const_t<decltype(own)>>{
        sample.at, own, inverse, inverse.transposed_times(own.value * vec3<Real>(pose.lattice.spacing))};
  }

  template <class Real>
  DVR_INLINE Matrix3<Real> jacobian(const PosedPoint<Real, Number>& at) const {
    if constexpr (std::is_same_v<Real, Sought<Real>>) {
      return linearize(pose.lattice, at.place(), at.position).jacobian;
    } else {
      return blend_bones(pose, at.place(), at.position).jacobian;
    }
  }

  /// A step of Newton's method in dual numbers gives a root its tangent, and a few in doubles give it their digits.
  /// They keep what little the search has missed by, so that they differentiate the image which floats give.
  template <class Real, class P>
  DVR_INLINE Vec3<Real> refined(const SampleRoot<P>& root, const Vec3<P>& sought, const Vec3<Real>& position) const {
    Vec3<Real> place = vec3<Real>(root.place);
    if constexpr (!std::is_same_v<Real, P>) {
      const LatticeView& lattice = pose.lattice;
      if (!any(root.coverage > P(0))) return place;
      const Vec3<P> inside = into_box(lattice, root.place);
      const Linearized<P> found = linearize(lattice, inside, sought);
      const Vec3<Real> aim = position + vec3<Real>(found.miss + found.jacobian * (root.place - inside));
      const Matrix3<P> slope = found.jacobian.inverse(lattice.min_determinant);
      const Matrix3<Real> inverse{{vec3<Real>(slope.rows[0]), vec3<Real>(slope.rows[1]), vec3<Real>(slope.rows[2])}};
      for (int step = 0; step < (std::is_same_v<Real, double> ? 5 : 1); ++step) {
        const Vec3<Real> held = into_box(lattice, place);
        place = held - inverse * blend_bones(pose, held, aim).miss;
      }
    }
    return place;
  }
};

template <class Inner, class Number>
Posed(Inner, const PoseView<Number>&) -> Posed<Inner, Number>;

DVR_KERNELS_END
#endif
