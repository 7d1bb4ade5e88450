// Linear blend skinning, F(x) = sum of w_b(x) T_b x over the sum of w_b(x), and its Jacobian.
//
// Trilinear weights make that a blend of the eight maps at a cell's corners too, whatever the number of bones: Chen
// and others, "Fast-SNARF: A Fast Deformer for Articulated Neural Fields", 2023.
#if defined(DIFFDVR_KERNELS_POSE_SKIN_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_POSE_SKIN_HPP
#undef DIFFDVR_KERNELS_POSE_SKIN_HPP
#else
#define DIFFDVR_KERNELS_POSE_SKIN_HPP
#endif

#include "kernels/fields/cell.hpp"
#include "kernels/math/matrix.hpp"
#include "kernels/pose/view.hpp"

DVR_KERNELS_BEGIN

/// F at one place.
template <class Real>
struct Linearized {
  Vec3<Real> miss;  ///< F less the position that is sought
  Matrix3<Real> jacobian;
  Real sum;  ///< of the weights
};

/// A weighted mean of affine maps.
template <class Real>
class MapBlend {
 public:
  DVR_INLINE explicit MapBlend(const Vec3<Real>& position) : position_(position) {}

  /// `slope` is the weight's gradient, and `arm` is what the map takes.
  DVR_INLINE void add(const Real& weight, const Vec3<Real>& slope, const BoneMap<Real>& map, const Vec3<Real>& arm) {
    DVR_UNROLL
    for (int row = 0; row < 3; ++row) {
      const Real miss = row_times(map.rows[row], arm) - position_[row];
      misses_[row] = mul_add(weight, miss, misses_[row]);
      slopes_.rows[row] = slopes_.rows[row] + first_three(map.rows[row]) * weight + slope * miss;
    }
    sum_ = sum_ + weight;
    sum_slope_ = sum_slope_ + slope;
  }

  DVR_INLINE Linearized<Real> mean() const {
    const Real share = Real(1) / sum_;
    const auto row = [&](int i)
                         DVR_INLINE_LAMBDA { return (slopes_.rows[i] - sum_slope_ * (misses_[i] * share)) * share; };
    return {Vec3<Real>{misses_[0], misses_[1], misses_[2]} * share, {{row(0), row(1), row(2)}}, sum_};
  }

 private:
  Vec3<Real> position_, sum_slope_ = zero_vec3<Real>();
  Real sum_ = Real(0), misses_[3] = {Real(0), Real(0), Real(0)};
  Matrix3<Real> slopes_{{zero_vec3<Real>(), zero_vec3<Real>(), zero_vec3<Real>()}};
};

/// The cell of a place in a box of cells that ends at the node `last`.
template <class Real>
DVR_INLINE CellPosition<Real> locate_before(const Vec3<Real>& place, const Vec3<Plain<Real>>& last) {
  using P = Plain<Real>;
  const Vec3<P> cell = min(locate(place, Filter::trilinear).cell, last - Vec3<P>{P(1), P(1), P(1)});
  return {cell, place - vec3<Real>(cell)};
}

template <class Real, class AnyIndex>
DVR_INLINE BoneMap<Real> load_map(const BoneMap<float>* maps, const AnyIndex& index) {
  const auto row = [&](int i) DVR_INLINE_LAMBDA { return rgba<Real>(load(maps->rows + i, index * 3)); };
  return {{row(0), row(1), row(2)}};
}

/// Between a node's map and the form that the lattice keeps, in which one load gives all three shifts.
template <class T>
DVR_INLINE BoneMap<T> swap_shifts(const BoneMap<T>& map) {
  const auto& [x, y, z] = map.rows;
  return {{{x.r, y.a, z.a, x.a}, {y.r, y.g, y.b, x.g}, {z.r, z.g, z.b, x.b}}};
}

template <class P>
DVR_INLINE auto node_index(const LatticeView& lattice, const Vec3<P>& node) {
  return (to_index(node.z) * lattice.size.y + to_index(node.y)) * lattice.size.x + to_index(node.x);
}

/// F without its bends, which is close enough where the maps differ little. It takes a third of the loads.
template <class P>
DVR_INLINE Vec3<P> blend_positions(const LatticeView& lattice, const CellPosition<P>& at) {
  const auto first = node_index(lattice, at.cell) * 3;
  Corners<Rgba<P>> corners;
  DVR_UNROLL
  for (int corner = 0; corner < 8; ++corner)
    corners.at[corner] =
        load(lattice.maps[(corner / 4 * lattice.size.y + corner / 2 % 2) * lattice.size.x + corner % 2].rows, first);
  const Rgba<P> shifts = interpolate(corners, at.fraction);
  return {shifts.a, shifts.g, shifts.b};
}

template <class Real>
DVR_INLINE Linearized<Real> blend_nodes(const LatticeView& lattice, const CellPosition<Real>& at,
                                        const Vec3<Real>& position) {
  const int row = lattice.size.x, slice = row * lattice.size.y;
  const auto first = node_index(lattice, at.cell);
  MapBlend<Real> blend(position);
  DVR_UNROLL
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3<int> side{corner % 2, corner / 2 % 2, corner / 4};
    const int offset = side.z * slice + side.y * row + side.x;
    const auto share = [&](int axis) DVR_INLINE_LAMBDA {
      return side[axis] == 0 ? Real(1) - at.fraction[axis] : at.fraction[axis];
    };
    const auto rising = [&](int axis, const Real& x) DVR_INLINE_LAMBDA { return side[axis] == 0 ? -x : x; };
    const Real sum = lattice.sums == nullptr ? Real(1) : Real(load(lattice.sums + offset, first));
    const Real across = share(1) * share(2) * sum, along = share(0) * sum;
    blend.add(across * share(0), {rising(0, across), rising(1, along * share(2)), rising(2, along * share(1))},
              swap_shifts(load_map<Real>(lattice.maps + offset, first)), at.fraction - vec3<Real>(side));
  }
  Linearized<Real> mean = blend.mean();
  if (lattice.sums == nullptr) mean.sum = Real(lattice.even_sum);
  return mean;
}

template <class Real>
DVR_ONE_COPY Linearized<Real> linearize(const LatticeView& lattice, const CellPosition<Real>& at,
                                        const Vec3<Real>& position) {
  return blend_nodes(lattice, at, position);
}

/// At a place in the box.
template <class Real>
DVR_INLINE Linearized<Real> linearize(const LatticeView& lattice, const Vec3<Real>& place, const Vec3<Real>& position) {
  return linearize(lattice, locate_before(place, vec3<Plain<Real>>(lattice.last)), position);
}

template <class Real>
DVR_INLINE Vec3<Real> into_box(const LatticeView& lattice, const Vec3<Real>& place) {
  return clamp(place, zero_vec3<Real>(), vec3<Real>(lattice.last));
}

/// The cell of the weights' own grid about a place in the box.
template <class Real>
struct WeightCell {
  using P = Plain<Real>;

  const SkinningView& skinning;
  CellPosition<Real> at;
  Index<Real> first;

  DVR_INLINE WeightCell(const SkinningView& view, const Vec3<Real>& place)
      : skinning(view),
        at(locate_before(place * vec3<Real>(view.cells_per_place), vec3<P>(view.last))),
        first(to_index(at.cell.z) * view.strides.z + to_index(at.cell.y) * view.strides.y +
              to_index(at.cell.x) * view.strides.x) {}

  /// Of a weight, from `first`.
  DVR_INLINE int offset(int corner, int bone) const {
    const Triple<int>& strides = skinning.strides;
    return corner % 2 * strides.x + corner / 2 % 2 * strides.y + corner / 4 * strides.z + bone;
  }

  DVR_INLINE Corners<Real> weights(int bone) const {
    Corners<Real> corners;
    DVR_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      corners.at[corner] = Real(load(skinning.weights + offset(corner, bone), first));
      if constexpr (!std::is_same_v<Real, P>) {
        if (skinning.tangents != nullptr)
          corners.at[corner].tangent = P(load(skinning.tangents + offset(corner, bone), first));
      }
    }
    return corners;
  }
};

template <class Real, class Number>
DVR_INLINE BoneMap<Real> bone_map(const BoneMap<Number>& map) {
  return {{rgba<Real>(map.rows[0]), rgba<Real>(map.rows[1]), rgba<Real>(map.rows[2])}};
}

/// By the definition, so with the tangents or the digits that the bones and the weights have.
template <class Real, class Number>
DVR_ONE_COPY Linearized<Real> blend_bones(const PoseView<Number>& pose, const Vec3<Real>& place,
                                          const Vec3<Real>& position) {
  const WeightCell<Real> cell(pose.skinning, place);
  MapBlend<Real> blend(position);
  for (int bone = 0; bone < pose.skinning.bones; ++bone) {
    const Corners<Real> weights = cell.weights(bone);
    blend.add(interpolate(weights, cell.at.fraction),
              d_fraction(weights, cell.at.fraction, Real(1)) * vec3<Real>(pose.skinning.cells_per_place),
              bone_map<Real>(pose.bones[bone]), place);
  }
  return blend.mean();
}

DVR_KERNELS_END
#endif
