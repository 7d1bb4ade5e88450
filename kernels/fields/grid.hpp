// The field of a grid of voxels, which hold densities or colours.
//
// Its `Storage` has `corners(view, cell)` and `serves(view)`. The ones here read plain memory; a GPU has textures too.
#if defined(DIFFDVR_KERNELS_FIELDS_GRID_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_GRID_HPP
#undef DIFFDVR_KERNELS_FIELDS_GRID_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_GRID_HPP
#endif

#include <cstdint>

#include "kernels/fields/field.hpp"
#include "kernels/fields/node_gradients.hpp"

DVR_KERNELS_BEGIN

template <class Voxel>
struct PlainStorage {
  template <class P>
  DVR_INLINE static auto corners(const GridView& view, const Vec3<P>& cell) {
    return fetch_corners(static_cast<const Voxel*>(view.voxels), view.size, cell);
  }
};

/// Densities of whichever type the view names.
struct PlainDensities {
  template <class P>
  DVR_INLINE static Corners<P> corners(const GridView& view, const Vec3<P>& cell) {
    if (view.layout == GridLayout::u8) return PlainStorage<std::uint8_t>::corners(view, cell);
    if (view.layout == GridLayout::u16) return PlainStorage<std::uint16_t>::corners(view, cell);
    return PlainStorage<float>::corners(view, cell);
  }
};

using PlainColors = PlainStorage<Rgba<float>>;

/// The tangents of voxels that are fetched as `Voxel`.
template <class Voxel>
struct TangentStorage {
  template <class P>
  DVR_INLINE static auto corners(const GridView& view, const Vec3<P>& cell) {
    using Stored = std::conditional_t<std::is_same_v<Voxel, Rgba<P>>, Rgba<float>, float>;
    return fetch_corners(reinterpret_cast<const Stored*>(view.tangents), view.size, cell);
  }
};

template <class P>
DVR_INLINE Dual<P> plus_tangent(const Dual<P>& x, const P& tangent) {
  return {x.value, x.tangent + tangent};
}

template <class P>
DVR_INLINE Vec3<Dual<P>> plus_tangent(const Vec3<Dual<P>>& v, const Vec3<P>& t) {
  return {plus_tangent(v.x, t.x), plus_tangent(v.y, t.y), plus_tangent(v.z, t.z)};
}

template <class P>
DVR_INLINE Rgba<Dual<P>> plus_tangent(const Rgba<Dual<P>>& x, const Rgba<P>& t) {
  return {plus_tangent(x.r, t.r), plus_tangent(x.g, t.g), plus_tangent(x.b, t.b), plus_tangent(x.a, t.a)};
}

template <class Real>
DVR_INLINE Vec3<Plain<Real>> plain_fraction(const CellPosition<Real>& at) {
  return {plain(at.fraction.x), plain(at.fraction.y), plain(at.fraction.z)};
}

template <class Real, class Voxel>
struct GridSample {
  using Value = decltype(promote<Real>(std::declval<Voxel>()));

  CellPosition<Real> at;
  Corners<Voxel> corners;
  Value value;
  Filter filter;

  DVR_INLINE Vec3<Real> d_position(const Value& d_value) const {
    return filter == Filter::nearest ? zero_vec3<Real>() : d_fraction(corners, at.fraction, d_value);
  }

  template <class Sums>
  DVR_INLINE void backward(const Mask<Real>& mask, const Value& d_value, const Sums& sums) const {
    sums.add(mask, at, d_value);
  }
};

template <class Real>
struct GridGradientSample {
  CellPosition<Real> at;
  NodeGradients<Plain<Real>> nodes;
  Vec3<Real> value;
  const GridView& view;
  Filter filter;

  DVR_INLINE Vec3<Real> d_position(const Vec3<Real>& d_value) const {
    return filter == Filter::nearest ? zero_vec3<Real>() : d_fraction(nodes, at.fraction, d_value);
  }

  template <class Sums>
  DVR_INLINE void backward(const Mask<Real>& mask, const Vec3<Real>& d_value, const Sums& sums) const {
    for (int index = 0; index < probes_per_gradient; ++index) {
      const GradientProbe<Real> probe = gradient_probe(at, view.size, index);
      sums.add_beside(mask, probe.at, d_value[probe.axis] * probe.weight);
    }
  }
};

/// A hot kernel sets `Trilinear`, and the other filter compiles away.
template <class Storage, bool Trilinear = false>
struct GridField {
  using View = GridView;
  const View& view;

  static bool serves(const View& view) {
    return Storage::serves(view) && (!Trilinear || view.filter == Filter::trilinear);
  }

  DVR_INLINE Filter filter() const { return Trilinear ? Filter::trilinear : view.filter; }

  template <class Real>
  DVR_INLINE auto sample(const Vec3<Real>& position) const {
    const CellPosition<Real> at = locate(position, filter());
    const auto corners = Storage::corners(view, at.cell);
    using Voxel = std::remove_cvref_t<decltype(corners.at[0])>;
    GridSample<Real, Voxel> result{at, corners, interpolate(corners, at.fraction), filter()};
    if constexpr (!std::is_same_v<Real, Plain<Real>>) {
      if (view.tangents == nullptr) return result;
      const auto tangents = TangentStorage<Voxel>::corners(view, at.cell);
      result.value = plus_tangent(result.value, interpolate(tangents, plain_fraction(at)));
    }
    return result;
  }

  /// Of densities; colours have none.
  template <class Real, class Voxel>
    requires std::same_as<typename GridSample<Real, Voxel>::Value, Real>
  DVR_INLINE GridGradientSample<Real> gradient(const GridSample<Real, Voxel>& sample) const {
    GridGradientSample<Real> result{sample.at, node_gradients<Storage>(view, sample.at.cell, sample.corners),
                                    zero_vec3<Real>(), view, filter()};
    result.value = result.nodes.at(sample.at.fraction);
    if constexpr (!std::is_same_v<Real, Plain<Real>>) {
      if (view.tangents == nullptr) return result;
      using Tangents = TangentStorage<Voxel>;
      const auto nodes = node_gradients<Tangents>(view, sample.at.cell, Tangents::corners(view, sample.at.cell));
      result.value = plus_tangent(result.value, nodes.at(plain_fraction(sample.at)));
    }
    return result;
  }
};

DVR_KERNELS_END
#endif
