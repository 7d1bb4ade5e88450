// The gradient of a grid's values: central differences at the nodes, one-sided on the faces, and interpolated between.
#if defined(DIFFDVR_KERNELS_FIELDS_NODE_GRADIENTS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_NODE_GRADIENTS_HPP
#undef DIFFDVR_KERNELS_FIELDS_NODE_GRADIENTS_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_NODE_GRADIENTS_HPP
#endif

#include "kernels/fields/cell.hpp"

DVR_KERNELS_BEGIN

template <class T>
DVR_INLINE Vec3<T> with_axis(const Vec3<T>& v, int axis, const T& value) {
  return {axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z};
}

/// The cells on either side of a cell along one axis. Where the grid ends, the cell stands in for its neighbour.
template <class P>
struct Neighbors {
  P below, above;
  P first_weight, last_weight;  ///< 1 / the distance that the difference spans, at the cell's two faces

  DVR_INLINE Neighbors(const P& cell, int nodes)
      : below(max(cell - P(1), P(0))),
        above(min(cell + P(1), P(nodes - 2))),
        first_weight(select(below < cell, P(0.5F), P(1))),
        last_weight(select(above > cell, P(0.5F), P(1))) {}
};

/// At the corners of one cell, by node index.
template <class P>
struct NodeGradients {
  Corners<P> along[3];

  template <class Real>
  DVR_INLINE Vec3<Real> at(const Vec3<Real>& fraction) const {
    return {interpolate(along[0], fraction), interpolate(along[1], fraction), interpolate(along[2], fraction)};
  }
};

/// `own` holds the cell's corners.
template <class Storage, class P, class Value>
DVR_ONE_COPY NodeGradients<P> node_gradients(const GridView& view, const Vec3<P>& cell, const Corners<Value>& own) {
  NodeGradients<P> gradients;
  DVR_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Neighbors<P> beside(cell[axis], vec3<int>(view.size)[axis]);
    const auto below = Storage::corners(view, with_axis(cell, axis, beside.below));
    const auto above = Storage::corners(view, with_axis(cell, axis, beside.above));
    DVR_UNROLL
    for (int first = 0; first < 8; ++first) {
      const int last = first | 1 << axis;
      if (last == first) continue;
      gradients.along[axis].at[first] = (P(own.at[last]) - P(below.at[first])) * beside.first_weight;
      gradients.along[axis].at[last] = (P(above.at[last]) - P(own.at[first])) * beside.last_weight;
    }
  }
  return gradients;
}

/// From the loss's derivative by the gradient to that by the fraction.
template <class Real>
DVR_INLINE Vec3<Real> d_fraction(const NodeGradients<Real>& gradients, const Vec3<Real>& fraction,
                                 const Vec3<Real>& d_gradient) {
  Corners<Real> d_corners;
  DVR_UNROLL
  for (int i = 0; i < 8; ++i)
    d_corners.at[i] = dot(d_gradient, {gradients.along[0].at[i], gradients.along[1].at[i], gradients.along[2].at[i]});
  return d_fraction(d_corners, fraction, Real(1));
}

/// Along each axis the gradient is a multiple of the difference of two interpolated values. This is one of the six.
template <class Real>
struct GradientProbe {
  CellPosition<Real> at;
  int axis;
  Real weight;
};

inline constexpr int probes_per_gradient = 6;

template <class Real>
DVR_INLINE GradientProbe<Real> gradient_probe(const CellPosition<Real>& at, const Triple<int>& size, int index) {
  const int axis = index / 2, side = index % 2;
  const Real cell = at.cell[axis], fraction = at.fraction[axis];
  const Neighbors<Real> beside(cell, vec3<int>(size)[axis]);
  const Real factor = mix(beside.first_weight, beside.last_weight, fraction);
  const Real there = side == 0 ? beside.below : beside.above;
  const Real share = select(abs(there - cell) > Real(0), fraction * beside.last_weight / factor, Real(side));
  return {{with_axis(at.cell, axis, there), with_axis(at.fraction, axis, share)}, axis, factor * Real(2 * side - 1)};
}

DVR_KERNELS_END
#endif
