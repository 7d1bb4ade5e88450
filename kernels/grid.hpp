// The volume: values on the nodes of a grid, and between them.
#if defined(DIFFDVR_KERNELS_GRID_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_GRID_HPP
#undef DIFFDVR_KERNELS_GRID_HPP
#else
#define DIFFDVR_KERNELS_GRID_HPP
#endif

#include <cstdint>

#include "kernels/dual.hpp"
#include "kernels/rgba.hpp"
#include "kernels/vec.hpp"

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

/// From the loss's derivative by an interpolated value to that by the position.
template <class Real>
DVR_INLINE Vec3<Real> by_position(const Corners<Real>& corners, const Vec3<Real>& fraction, const Real& by_value) {
  const auto rise = [&](int first) DVR_INLINE_LAMBDA { return corners.at[first + 1] - corners.at[first]; };
  const auto edge = [&](int first)
                        DVR_INLINE_LAMBDA { return mix(corners.at[first], corners.at[first + 1], fraction.x); };
  const Vec3<Real> slope{mix(mix(rise(0), rise(2), fraction.y), mix(rise(4), rise(6), fraction.y), fraction.z),
                         mix(edge(2) - edge(0), edge(6) - edge(4), fraction.z),
                         mix(edge(4), edge(6), fraction.y) - mix(edge(0), edge(2), fraction.y)};
  return slope * by_value;
}

template <class Real>
DVR_INLINE Vec3<Real> by_position(const Corners<Rgba<Real>>& corners, const Vec3<Real>& fraction,
                                  const Rgba<Real>& by_value) {
  Corners<Real> worth;
  for (int corner = 0; corner < 8; ++corner) worth.at[corner] = dot(corners.at[corner], by_value);
  return by_position(worth, fraction, Real(1));
}

/// The same for the voxels: each corner's derivative is a * b, and it gets `product(a, b)`.
template <class Real, class Product>
DVR_INLINE auto spread_over_corners(const Vec3<Real>& fraction, const Real& by_value, Product product) {
  const Real far = by_value * fraction.z, near = by_value - far, left = Real(1) - fraction.x;
  const Real edges[] = {near - near * fraction.y, near * fraction.y, far - far * fraction.y, far * fraction.y};
  Corners<decltype(product(left, left))> corners;
  DVR_UNROLL
  for (int corner = 0; corner < 8; ++corner)
    corners.at[corner] = product(edges[corner / 2], corner % 2 == 0 ? left : fraction.x);
  return corners;
}

/// Fetches from voxels as they lie in a file. Packets have an overload of their own.
template <class Voxel, std::floating_point T>
DVR_INLINE auto fetch_corners(const Voxel* voxels, const Triple<int>& size, const Vec3<T>& cell) {
  const std::int64_t row = size.x, slice = row * size.y;
  const Voxel* first = voxels + to_index(cell.x) + to_index(cell.y) * row + to_index(cell.z) * slice;
  const auto at = [&](std::int64_t offset) DVR_INLINE_LAMBDA { return promote<T>(first[offset]); };
  return Corners<decltype(at(0))>{
      {at(0), at(1), at(row), at(row + 1), at(slice), at(slice + 1), at(slice + row), at(slice + row + 1)}};
}

/// A grid is anything with `corners(cell)`.
template <class Voxel>
struct PlainGrid {
  const GridView& view;

  template <class P>
  DVR_INLINE auto corners(const Vec3<P>& cell) const {
    return fetch_corners(static_cast<const Voxel*>(view.voxels), view.size, cell);
  }
};

/// Densities of whichever type the view names.
struct AnyPlainGrid {
  const GridView& view;

  template <class P>
  DVR_INLINE Corners<P> corners(const Vec3<P>& cell) const {
    if (view.layout == GridLayout::u8) return PlainGrid<std::uint8_t>{view}.corners(cell);
    if (view.layout == GridLayout::u16) return PlainGrid<std::uint16_t>{view}.corners(cell);
    return PlainGrid<float>{view}.corners(cell);
  }
};

DVR_KERNELS_END
#endif
