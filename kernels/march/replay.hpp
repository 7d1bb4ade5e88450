// Adjoint mode: a ray's samples again, each with the loss's derivative by it.
//
// The replay is one for all derivatives. It hands each sample's terms to a receiver, which keeps those that it is for.
#if defined(DIFFDVR_KERNELS_MARCH_REPLAY_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_REPLAY_HPP
#undef DIFFDVR_KERNELS_MARCH_REPLAY_HPP
#else
#define DIFFDVR_KERNELS_MARCH_REPLAY_HPP
#endif

#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/march.hpp"

DVR_KERNELS_BEGIN

/// Drops every term. A receiver starts from this, and hides the functions for the terms that it wants.
struct Receiver {
  /// Whether a sample matters that is transparent at all values near its own.
  static constexpr bool needs_clear_samples = false;

  /// By the value of a sample of the field, or of its gradient.
  template <class Real, class Sample, class Value>
  DVR_INLINE void add_sample(const Step<Real>& /*step*/, const Sample& /*sample*/, const Value& /*d_value*/) {}

  /// By the colour at a place in the transfer function.
  template <class Real, class Transfer, class Place>
  DVR_INLINE void add_color(const Step<Real>& /*step*/, const Transfer& /*transfer*/, const Place& /*place*/,
                            const Rgba<Real>& /*d_color*/) {}

  /// By the length that the sample stands for.
  template <class Real>
  DVR_INLINE void add_length(const Step<Real>& /*step*/, const Real& /*d_length*/) {}

  /// By the ray's direction in the world, through the lighting.
  template <class Real>
  DVR_INLINE void add_direction(const Vec3<Real>& /*d_direction*/) {}
};

/// How far one ray has been replayed.
template <class Real, bool Shaded>
struct Replay {
  Ray<Real> ray;
  BlendAdjoint<Real> blend;
  Real next;  ///< the first sample not yet replayed
  LightIf<Real, Shaded> light;

  Replay() = default;
  /// `d_pixel` is zero for a pixel outside the image. A ray that cannot change the loss gets no samples.
  DVR_INLINE Replay(const AdjointJob& job, Optics optics, const PixelRay<Real>& path, const Rgba<Real>& pixel,
                    const Rgba<Real>& d_pixel)
      : ray(path.ray),
        blend(optics, job.march.mode, path.line.step, pixel, d_pixel * Real(1 / max(*job.max_d_pixel, min_d_pixel)),
              *job.max_color),
        next(0),
        light(job.shading, path.line.direction) {
    ray.steps = select(blend.sensitivity().color + blend.sensitivity().depth > Real(0), ray.steps, Real(0));
  }

  /// See `RayAdjointJob::is_of_depth`. This is the ray's first pass.
  DVR_INLINE Replay(const RenderJob<float>& job, const PixelRay<Real>& path)
      : ray(path.ray), blend(job.march.mode, path.line.step), next(0), light(job.shading, path.line.direction) {}

  /// What that has rendered.
  DVR_INLINE Rgba<Real> pixel() const { return blend.transmittance().pixel(zero_rgba<Real>()); }

  DVR_INLINE Mask<Real> has_samples_before(const Real& end) const {
    return both(next < min(end, ray.steps), blend.transmittance().remains());
  }

  DVR_INLINE Sensitivity<Real> sensitivity() const {
    const Mask<Real> hits = ray.steps > Real(0);
    return {select(hits, blend.sensitivity().color, Real(0)), select(hits, blend.sensitivity().depth, Real(0))};
  }
};

/// The adjoint of `Compositor`.
template <class Real, class AnyMedium, class AnyReceiver>
struct Replayer {
  Replay<Real, AnyMedium::is_shaded>& replay;
  const AnyMedium& medium;
  AnyReceiver& receiver;

  DVR_INLINE const Transmittance<Real>& transmittance() const { return replay.blend.transmittance(); }

  template <class Sample>
  DVR_INLINE void add_face(const Step<Real>& step, const Sample& sample, const Real& d_length) {
    if constexpr (HasCoverage<Sample>) {
      if (any(sample.is_on_face()))
        receiver.add_sample(step, sample.face(), d_length * step.coverage * transmittance().step());
    }
  }

  DVR_INLINE void take(const Step<Real>& step) {
    const auto sample = medium.field.sample(replay.ray.point(step.index));
    const auto place = medium.transfer.find(sample.value);
    const auto shade = medium.transfer.shade(place);
    const Real coverage = covered(sample, step.coverage);
    const auto hand_on = [&](const Rgba<Real>& d_color, const Real& d_depth) DVR_INLINE_LAMBDA {
      const Real d_length = d_depth * shade.color.a;
      receiver.add_length(step, covered(sample, d_length));
      add_face(step, sample, d_length);
      receiver.add_color(step, medium.transfer, place, d_color);
      receiver.add_sample(step, sample, shade.d_value(d_color, medium.optics));
    };
    if constexpr (AnyMedium::is_shaded) {
      if (!AnyReceiver::needs_clear_samples && !any((shade.color.a + abs(shade.slope.a)) * coverage > Real(0))) return;
      const auto gradient = medium.field.gradient(sample);
      const Lighting<Real> lighting = replay.light.lighting(gradient.value);
      const SampleGradient<Real> d_lit = replay.blend.backward(lighting.lit(shade.color), coverage);
      hand_on(lighting.d_color(d_lit.color), d_lit.depth);
      const LightingGradient<Real> d_lighting = replay.light.backward(lighting, shade.color, d_lit.color);
      receiver.add_sample(step, gradient, d_lighting.gradient);
      receiver.add_direction(d_lighting.direction);
    } else {
      const SampleGradient<Real> d_sample = replay.blend.backward(shade.color, coverage);
      hand_on(d_sample.color, d_sample.depth);
    }
  }
};

/// Replays the samples before `end`.
template <class Real, class AnyMedium, class AnyReceiver>
DVR_INLINE void replay_until(Replay<Real, AnyMedium::is_shaded>& replay, const AnyMedium& medium, const Real& end,
                             AnyReceiver receiver) {
  Replayer<Real, AnyMedium, AnyReceiver> replayer{replay, medium, receiver};
  march_until(replay.ray, replay.next, min(end, replay.ray.steps), replayer);
}

/// For the derivative by the field's own parameters.
template <class Sums>
struct FieldReceiver : Receiver {
  const Sums& sums;

  DVR_INLINE explicit FieldReceiver(const Sums& field_sums) : sums(field_sums) {}

  template <class Real, class Sample, class Value>
  DVR_INLINE void add_sample(const Step<Real>& step, const Sample& sample, const Value& d_value) {
    sample.backward(step.is_active, d_value, sums);
  }
};

DVR_KERNELS_END
#endif
