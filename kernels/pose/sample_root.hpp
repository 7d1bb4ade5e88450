// Which of a position's roots a sample of a posed field takes, and how much of the sample lies in the box.
#if defined(DIFFDVR_KERNELS_POSE_SAMPLE_ROOT_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_POSE_SAMPLE_ROOT_HPP
#undef DIFFDVR_KERNELS_POSE_SAMPLE_ROOT_HPP
#else
#define DIFFDVR_KERNELS_POSE_SAMPLE_ROOT_HPP
#endif

#include "kernels/fields/field.hpp"
#include "kernels/pose/roots.hpp"

DVR_KERNELS_BEGIN

template <class P>
struct SampleRoot {
  static constexpr float far = 1e6F;

  Vec3<P> place{P(-1), P(-1), P(-1)};
  Vec3<P> per_cell{P(far), P(far), P(far)};  ///< the coverage's slope at a face across each axis
  P coverage = P(0);

  SampleRoot() = default;
  DVR_INLINE SampleRoot(const LatticeView& lattice, const Solution<P>& found, const Vec3<P>& stride)
      : place(found.place) {
    const Vec3<P> cells = magnitudes(found.inverse * stride);
    // A ray that grazes a face would cross it with a derivative without bound. Its coverage rises over several steps
    // instead, and a whole number of them leaves the sum over the ray as it is.
    const P least = max(max_norm(cells) * P(0.25F), P(lattice.tolerance / 4));
    const auto along = [&](int axis) DVR_INLINE_LAMBDA {
      const P each = max(cells[axis], least * P(1e-3F));
      return P(-1) / (each * floor(-least / each));
    };
    per_cell = {along(0), along(1), along(2)};
    coverage = coverage_at(lattice, place);
  }

  DVR_INLINE void take(const Mask<P>& mask, const SampleRoot& other) {
    place = select(mask, other.place, place);
    per_cell = select(mask, other.per_cell, per_cell);
    coverage = select(mask, other.coverage, coverage);
  }

  /// In those slopes, from the nearer face across each axis.
  template <class Real>
  DVR_INLINE Vec3<Real> depths(const LatticeView& lattice, const Vec3<Real>& at) const {
    return min(at, vec3<Real>(lattice.last) - at) * vec3<Real>(per_cell);
  }

  template <class Real>
  DVR_INLINE Real coverage_at(const LatticeView& lattice, const Vec3<Real>& at) const {
    const Vec3<Real> depth = depths(lattice, at);
    return saturate(min(min(depth.x, depth.y), depth.z) + Real(0.5F));
  }
};

/// Where the inner field is sampled for a root.
template <class Real>
DVR_INLINE RayPoint<Real> at_rest(const Deformer& pose, const Vec3<Real>& root) {
  return {clamp(root * vec3<Real>(pose.lattice.spacing), zero_vec3<Real>(), vec3<Real>(pose.top))};
}

/// Of the roots that cover the whole sample, or else of those that cover some, the one with the greatest density or
/// absorption. Their own numbers break a tie, so the order of the entries does not matter.
template <class P, class Inner>
DVR_INLINE SampleRoot<P> best_root(const Inner& inner, const Deformer& pose, const Vec3<P>& position,
                                   const Vec3<P>& stride, const P& first, const P& count) {
  SampleRoot<P> best;
  P best_rank(0), best_density(0);
  each_root(pose.lattice, pose.bins, position, first, count, [&](const Solution<P>& found) DVR_INLINE_LAMBDA {
    const SampleRoot<P> root(pose.lattice, found, stride);
    const P rank = select(root.coverage < P(1), P(1), P(2));
    P density;
    if constexpr (ColorField<Inner, P>) {
      density = inner.sample(at_rest(pose, root.place)).value.a;
    } else {
      density = inner.sample(at_rest(pose, root.place)).value * P(pose.density_sign);
    }
    const P lead = P(8) * compare(rank, best_rank) + P(4) * compare(density, best_density) +
                   P(2) * compare_places(root.place, best.place) + compare_places(root.per_cell, best.per_cell);
    const Mask<P> is_better = both(both(found.is_root, root.coverage > P(0)), lead > P(0));
    best.take(is_better, root);
    best_rank = select(is_better, rank, best_rank);
    best_density = select(is_better, density, best_density);
  });
  return best;
}

/// For the lanes that are wanted, in any bin.
template <class P, class Inner>
DVR_RARE SampleRoot<P> search_root(const Inner inner, const Deformer& pose, const Vec3<P> position,
                                   const Vec3<P> stride, const Mask<P> is_wanted) {
  const Bin<P> bin(pose.bins, position);
  SampleRoot<P> root;
  P left = select(is_wanted, bin.count, P(0));
  if (const Mask<P> has_guess = both(is_wanted, bin.slack >= P(0)); any(has_guess)) {
    const Solution<P> found = follow_guess(pose.lattice, pose.bins, bin, position, has_guess);
    root.take(found.is_root, SampleRoot<P>(pose.lattice, found, stride));
    left = select(found.is_root, P(0), left);
  }
  if (any(left > P(0))) root.take(left > P(0), best_root(inner, pose, position, stride, bin.first, left));
  return root;
}

/// `stride` is the ray's. Without a root, the result covers nothing. Most samples lie in a plain bin, and take its
/// guess as it is or after one step.
template <class P, class Inner>
DVR_ONE_COPY SampleRoot<P> find_root(const Inner& inner, const Deformer& pose, const Vec3<P>& position,
                                     const Vec3<P>& stride) {
  const Bin<P> bin(pose.bins, position);
  Solution<P> guess = guess_root(pose.bins, bin, position);
  P error = P(1) - bin.is_plain;
  if (const Mask<P> steps = bin.is_plain * bin.slack > P(0); any(steps)) {
    const Vec3<P> step = plain_step(pose.lattice, guess, position);
    guess.place = select(steps, guess.place - step, guess.place);
    error = select(steps, max_norm(step) * bin.slack, error);
  }
  SampleRoot<P> root;
  root.place = select(bin.count > P(0), guess.place, root.place);
  root.coverage = min(bin.count, P(1));
  const Mask<P> is_unsure = both(bin.count > P(0), error > P(pose.lattice.tolerance));
  if (any(is_unsure)) root.take(is_unsure, search_root(inner, pose, position, stride, is_unsure));
  return root;
}

DVR_KERNELS_END
#endif
