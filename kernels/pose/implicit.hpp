// Derivatives through a root. F(x) = y holds whatever moves, so dx = J^-1 (dy - dF).
#if defined(DIFFDVR_KERNELS_POSE_IMPLICIT_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_POSE_IMPLICIT_HPP
#undef DIFFDVR_KERNELS_POSE_IMPLICIT_HPP
#else
#define DIFFDVR_KERNELS_POSE_IMPLICIT_HPP
#endif

#include "kernels/march/integer_sums.hpp"
#include "kernels/math/atomics.hpp"
#include "kernels/pose/skin.hpp"

DVR_KERNELS_BEGIN

/// The loss changes by -`d_position` . dF at `place`. In dual numbers, it changes by the tangent of that.
template <class Real>
struct Pull {
  Vec3<Real> place, d_position;
  Vec3<Real> position;  ///< F there
  Real sum;             ///< of the weights there
};

template <class P>
DVR_INLINE P pulled(const P& x) {
  return x;
}

template <class P>
DVR_INLINE P pulled(const Dual<P>& x) {
  return x.tangent;
}

/// From the loss's derivative by a root, which lies at or beside `place`. F is near `position` there.
template <class P>
DVR_INLINE Pull<P> pull_back(const LatticeView& lattice, const Vec3<P>& place, const Vec3<P>& position,
                             const Vec3<P>& d_root) {
  const Linearized<P> here = linearize(lattice, place, position);
  return {place, here.jacobian.inverse(lattice.min_determinant).transposed_times(d_root), position + here.miss,
          here.sum};
}

/// One thread's part of the `PoseSums`.
template <class P>
struct PoseTerms {
  const PoseView<float>& pose;
  const PoseSums& sums;
  Rgba<P>* bones;       ///< its own slot of the first row; or null
  std::int64_t stride;  ///< from there to the next row's

  template <class Real>
  DVR_ONE_COPY void add(const Pull<Real>& pull) const {
    const WeightCell<Real> cell(pose.skinning, pull.place);
    const Vec3<Real> d_blend = pull.d_position * (Real(-1) / pull.sum);
    for (int bone = 0; bone < pose.skinning.bones; ++bone) {
      if (bones != nullptr) add_to_bone(bone, cell.weights(bone), cell.at.fraction, pull.place, d_blend);
      if (sums.greatest == nullptr) continue;
      const BoneMap<Real> map = bone_map<Real>(pose.bones[bone]);
      const auto along = [&](int row) DVR_INLINE_LAMBDA { return row_times(map.rows[row], pull.place); };
      add_to_weights(bone, cell, dot(d_blend, Vec3<Real>{along(0), along(1), along(2)} - pull.position));
    }
  }

  template <class Real>
  DVR_INLINE void add_to_bone(int bone, const Corners<Real>& weights, const Vec3<Real>& fraction,
                              const Vec3<Real>& place, const Vec3<Real>& d_blend) const {
    P total(0);
    DVR_UNROLL
    for (const Real& weight : weights.at) total = total + plain(weight);
    if (!any(total > P(0))) return;
    const Vec3<Real> d_shift = d_blend * interpolate(weights, fraction);
    DVR_UNROLL
    for (int row = 0; row < 3; ++row) {
      const Vec3<Real> d_row = place * d_shift[row];
      Rgba<P>& sum = bones[(3 * bone + row) * stride];
      sum = sum + Rgba<P>{pulled(d_row.x), pulled(d_row.y), pulled(d_row.z), pulled(d_shift[row])};
    }
  }

  template <class Real>
  DVR_INLINE void add_to_weights(int bone, const WeightCell<Real>& cell, const Real& d_weight) const {
    const CornerGradients<Real> d_corners(cell.at.fraction, d_weight);
    DVR_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const auto add_lane = [&](int first, float term) DVR_INLINE_LAMBDA {
        if (sums.skinning == nullptr) return raise_to(sums.greatest, abs(term));
        add_in_batch(sums.skinning + first + cell.offset(corner, bone), term / *sums.greatest * PoseSums::of_greatest);
      };
      const P term = pulled(d_corners.edge(corner) * d_corners.side(corner));
      each_lane(abs(term) > P(0), add_lane, cell.first, term);
    }
  }
};

DVR_KERNELS_END
#endif
