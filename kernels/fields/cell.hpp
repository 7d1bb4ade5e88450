// One cell of a grid: finding it, fetching its corners, interpolating between them, and the derivatives of that.
#if defined(DIFFDVR_KERNELS_FIELDS_CELL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_CELL_HPP
#undef DIFFDVR_KERNELS_FIELDS_CELL_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_CELL_HPP
#endif

#include <cstdint>

#include "kernels/fields/grid_view.hpp"
#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/math/vec.hpp"

DVR_KERNELS_BEGIN

/// The nodes of a cell, x fastest.
template <class Value>
struct Corners {
  Value at[8];
};

template <class Real>
struct CellPosition {
  Vec3<Plain<Real>> cell;  ///< its first node
  Vec3<Real> fraction;
};

template <class Real>
DVR_INLINE CellPosition<Real> locate(const Vec3<Real>& position, Filter filter) {
  using P = Plain<Real>;
  const Vec3<P> cell{floor(plain(position.x)), floor(plain(position.y)), floor(plain(position.z))};
  const Vec3<Real> fraction = position - vec3<Real>(cell);
  if (filter == Filter::trilinear) return {cell, fraction};
  const auto round = [](const Real& x) DVR_INLINE_LAMBDA { return select(plain(x) >= P(0.5F), Real(1), Real(0)); };
  return {cell, {round(fraction.x), round(fraction.y), round(fraction.z)}};
}

/// A voxel, or a colour, in the lane type `Real`.
template <class Real, class Voxel>
DVR_INLINE Real promote(const Voxel& voxel) {
  return Real(voxel);
}

template <class Real, class Channel>
DVR_INLINE Rgba<Real> promote(const Rgba<Channel>& voxel) {
  return rgba<Real>(voxel);
}

template <class Real, class Value>
DVR_INLINE auto interpolate(const Corners<Value>& corners, const Vec3<Real>& fraction) {
  const auto edge = [&](int first) DVR_INLINE_LAMBDA {
    return mix(promote<Real>(corners.at[first]), promote<Real>(corners.at[first + 1]), fraction.x);
  };
  return mix(mix(edge(0), edge(2), fraction.y), mix(edge(4), edge(6), fraction.y), fraction.z);
}

/// From the loss's derivative by an interpolated value to that by the fraction.
template <class Real>
DVR_INLINE Vec3<Real> d_fraction(const Corners<Real>& corners, const Vec3<Real>& fraction, const Real& d_value) {
  const auto rise = [&](int first) DVR_INLINE_LAMBDA { return corners.at[first + 1] - corners.at[first]; };
  const auto edge = [&](int first)
                        DVR_INLINE_LAMBDA { return mix(corners.at[first], corners.at[first + 1], fraction.x); };
  const Vec3<Real> slope{mix(mix(rise(0), rise(2), fraction.y), mix(rise(4), rise(6), fraction.y), fraction.z),
                         mix(edge(2) - edge(0), edge(6) - edge(4), fraction.z),
                         mix(edge(4), edge(6), fraction.y) - mix(edge(0), edge(2), fraction.y)};
  return slope * d_value;
}

template <class Real>
DVR_INLINE Vec3<Real> d_fraction(const Corners<Rgba<Real>>& corners, const Vec3<Real>& fraction,
                                 const Rgba<Real>& d_value) {
  Corners<Real> d_corners;
  for (int corner = 0; corner < 8; ++corner) d_corners.at[corner] = dot(corners.at[corner], d_value);
  return d_fraction(d_corners, fraction, Real(1));
}

/// The same for the corners. Each one's derivative is left as two factors, so that a sum can round their product once.
template <class Real>
struct CornerGradients {
  Real edges[4], sides[2];

  DVR_INLINE CornerGradients(const Vec3<Real>& fraction, const Real& d_value)
      : sides{Real(1) - fraction.x, fraction.x} {
    const Real far = d_value * fraction.z, near = d_value - far;
    edges[0] = near - near * fraction.y;
    edges[1] = near * fraction.y;
    edges[2] = far - far * fraction.y;
    edges[3] = far * fraction.y;
  }

  DVR_INLINE const Real& edge(int corner) const { return edges[corner / 2]; }
  DVR_INLINE const Real& side(int corner) const { return sides[corner % 2]; }
};

/// Fetches from voxels as they lie in a file. Packets have an overload of their own.
template <class Voxel, std::floating_point T>
DVR_INLINE auto fetch_corners(const Voxel* voxels, const Triple<int>& size, const Vec3<T>& cell) {
  const std::int64_t row = size.x, slice = row * size.y;
  const Voxel* first = voxels + to_index(cell.x) + to_index(cell.y) * row + to_index(cell.z) * slice;
  const auto at = [&](std::int64_t offset) DVR_INLINE_LAMBDA { return promote<T>(first[offset]); };
  return Corners<decltype(at(0))>{
      {at(0), at(1), at(row), at(row + 1), at(slice), at(slice + 1), at(slice + row), at(slice + row + 1)}};
}

DVR_KERNELS_END
#endif
