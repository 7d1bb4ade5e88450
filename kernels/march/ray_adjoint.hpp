// The loss's derivative by a ray. Cameras and clipping are chained on by `ViewGradients`, in kernels/arrays/chain.hpp.
#if defined(DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP
#undef DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP
#else
#define DIFFDVR_KERNELS_MARCH_RAY_ADJOINT_HPP
#endif

#include "kernels/march/replay.hpp"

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
    const Vec3<Real> d_position = sample.d_position(d_value);
    d_start = d_start + d_position;
    d_stride = d_stride + d_position * step.index;
  }

  DVR_INLINE void add_length(const Step<Real>& step, const Real& d_length) {
    d_step = mul_add(d_length, step.coverage, d_step);
    d_steps = select(both(step.is_active, steps - step.index <= Real(1)), d_length, d_steps);
  }

  DVR_INLINE void add_direction(const Vec3<Real>& term) { d_direction = d_direction + term; }
};

/// Replays a whole ray. Transparent space changes nothing here, so it is skipped.
template <class Real, class AnyMedium>
DVR_INLINE RayReceiver<Real> ray_gradient(Replay<Real, AnyMedium::is_shaded> replay, const AnyMedium& medium,
                                          const SkipMapView& map) {
  RayReceiver<Real> sums(replay.ray);
  Replayer<Real, AnyMedium, RayReceiver<Real>> replayer{replay, medium, sums};
  march(replay.ray, map, replayer);
  const Real step = replay.blend.transmittance().step();
  if constexpr (AnyMedium::is_shaded) sums.d_stride = sums.d_stride + replay.light.d_stride(sums.d_direction, step);
  sums.d_steps = sums.d_steps * step;
  return sums;
}

DVR_KERNELS_END
#endif
