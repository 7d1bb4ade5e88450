// The loss's derivative by a ray. Cameras and clipping are chained on by `ViewGradients`, in kernels/arrays/chain.hpp.
#if defined(DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP
#undef DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP
#else
#define DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP
#endif

#include "kernels/march/replay.hpp"
#include "kernels/pose/implicit.hpp"

DVR_KERNELS_BEGIN

/// Sample i lies at start + i stride, and stands for a whole step unless it is the last.
template <class Real>
struct RayReceiver : Receiver {
  Real steps;
  Vec3<Real> d_start = zero_vec3<Real>(), d_stride = zero_vec3<Real>(), d_direction = zero_vec3<Real>();
  Real d_steps = Real(0), d_step = Real(0);

  DVR_INLINE explicit RayReceiver(const Ray<Real>& ray) : steps(ray.steps) {}

  template <class Sample, class Value>
  DVR_INLINE void add_sample(const Step<Real>& step, const Sample& sample, const Value& d_value) {
    add_position(step, sample.d_position(d_value));
  }

  DVR_INLINE void add_position(const Step<Real>& step, const Vec3<Real>& d_position) {
    d_start = d_start + d_position;
    d_stride = d_stride + d_position * step.index;
  }

  DVR_INLINE void add_length(const Step<Real>& step, const Real& d_length) {
    d_step = mul_add(d_length, step.coverage, d_step);
    d_steps = select(both(step.is_active, steps - step.index <= Real(1)), d_length, d_steps);
  }

  /// A further term by the last sample's length, after `add_length`.
  DVR_INLINE void add_to_end(const Step<Real>& step, const Real& d_length) {
    d_steps = d_steps + select(both(step.is_active, steps - step.index <= Real(1)), d_length, Real(0));
  }

  DVR_INLINE void add_direction(const Vec3<Real>& term) { d_direction = d_direction + term; }
};

/// A posed sample's derivative by its position also gives that by the pose.
template <class Real>
struct PosedRayReceiver : RayReceiver<Real> {
  const PoseTerms<Real>& terms;

  DVR_INLINE PosedRayReceiver(const Ray<Real>& ray, const PoseTerms<Real>& pose_terms)
      : RayReceiver<Real>(ray), terms(pose_terms) {}

  template <class Sample, class Value>
  DVR_INLINE void add_sample(const Step<Real>& step, const Sample& sample, const Value& d_value) {
    const auto pull = sample.pull(d_value);
    const Vec3<Real> d_position{pulled(pull.d_position.x), pulled(pull.d_position.y), pulled(pull.d_position.z)};
    this->add_position(step, d_position);
    if (terms.sums.is_wanted() && any(max_norm(d_position) + max_norm(plain_vec3(pull.d_position)) > Real(0)))
      terms.add(pull);
  }
};

/// Replays a whole ray. Transparent space changes nothing here, so it is skipped. A posed field takes `PoseTerms`.
template <class Real, class AnyMedium, class... Terms>
DVR_INLINE RayReceiver<Real> ray_gradient(Replay<Real, AnyMedium::is_shaded>& replay, const AnyMedium& medium,
                                          const SkipMapView& map, const Terms&... pose_terms) {
  using AnyReceiver = std::conditional_t<sizeof...(Terms) == 0, RayReceiver<Real>, PosedRayReceiver<Real>>;
  AnyReceiver sums(replay.ray, pose_terms...);
  Replayer<Real, AnyMedium, AnyReceiver> replayer{replay, medium, sums};
  march(replay.ray, map, replayer);
  const Real step = replay.blend.transmittance().step();
  if constexpr (AnyMedium::is_shaded) sums.d_stride = sums.d_stride + replay.light.d_stride(sums.d_direction, step);
  sums.d_steps = sums.d_steps * step;
  if (replay.ray.is_part) {  // by the whole ray
    sums.d_stride = sums.d_stride - sums.d_start * replay.ray.start_index;
    sums.d_steps = select(replay.ray.steps_behind > Real(0), Real(0), sums.d_steps);
  }
  return sums;
}

DVR_KERNELS_END
#endif
