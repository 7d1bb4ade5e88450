// Adjoint mode: a ray's samples again, each with the loss's derivative by it.
#if defined(DIFFDVR_KERNELS_REPLAY_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_REPLAY_HPP
#undef DIFFDVR_KERNELS_REPLAY_HPP
#else
#define DIFFDVR_KERNELS_REPLAY_HPP
#endif

#include "kernels/adjoint_job.hpp"
#include "kernels/march.hpp"

DVR_KERNELS_BEGIN

template <class Real>
struct Replay {
  Ray<Real> ray;
  BlendAdjoint<Real> blend;
  Real next;  ///< the first sample not yet replayed

  Replay() = default;
  /// `by_pixel` is zero for a pixel outside the image. A ray that cannot change the loss gets no samples.
  DVR_INLINE Replay(const AdjointJob& job, Optics optics, int view, const Real& column, const Real& row,
                    const Rgba<Real>& pixel, const Rgba<Real>& by_pixel)
      : ray(pixel_ray<Real>(job, view, column, row)),
        blend(optics, job.march.mode, Real(job.march.step), pixel, by_pixel * Real(1 / max(*job.largest, 1e-37F)),
              job.brightest),
        next(0) {
    ray.steps = select(blend.most().color + blend.most().depth > Real(0), ray.steps, Real(0));
  }

  DVR_INLINE auto has_samples_before(const Real& end) const {
    return both(next < min(end, ray.steps), blend.light().is_lit());
  }

  DVR_INLINE Sensitivity<Real> most() const {
    const auto hits = ray.steps > Real(0);
    return {select(hits, blend.most().color, Real(0)), select(hits, blend.most().depth, Real(0))};
  }

  /// Goes through sample i, and calls `use(cell position, corners, table position, shade, by sample)`.
  template <class AnyMedium, class Use>
  DVR_INLINE void pass(const AnyMedium& medium, const Real& i, const Real& coverage, Use use) {
    const CellPosition<Real> at = locate(ray.position(i), medium.filter);
    const auto corners = medium.grid.corners(at.cell);
    const auto place = medium.transfer.find(interpolate(corners, at.fraction));
    const auto shade = medium.transfer.shade(place);
    use(at, corners, place, shade, blend.pass(shade.sample, coverage));
  }

  /// Calls `add(mask, slot, weight, by sample)` for the samples before `end`.
  template <class AnyMedium, class Add>
  DVR_INLINE void to_transfer(const AnyMedium& medium, const Real& end, Add add) {
    march_until(
        ray, next, min(end, ray.steps), blend.light(), [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
          pass(medium, i, coverage,
               [&](auto&&, auto&&, const auto& place, auto&&, const BySample<Real>& by) DVR_INLINE_LAMBDA {
                 medium.transfer.spread(place, [&](const Index<Real>& slot, const Real& weight) DVR_INLINE_LAMBDA {
                   add(coverage > Real(0), slot, weight, by.sample);
                 });
               });
        });
  }

  /// Calls `add(mask, cell position, by value)` for the samples before `end`.
  template <class AnyMedium, class Add>
  DVR_INLINE void to_voxels(const AnyMedium& medium, const Real& end, Add add) {
    march_until(
        ray, next, min(end, ray.steps), blend.light(), [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
          pass(medium, i, coverage,
               [&](const auto& at, auto&&, auto&&, const auto& shade, const BySample<Real>& by)
                   DVR_INLINE_LAMBDA { add(coverage > Real(0), at, by_value(shade, by.sample, medium.optics)); });
        });
  }

  /// Calls `store` with the eight numbers of a `ByRay`. Transparent space changes nothing here, so it is skipped.
  template <class AnyMedium, class Store>
  DVR_INLINE void to_ray(const AnyMedium& medium, const SkipMapView& map, Store store) {
    Vec3<Real> by_start = vec3<Real>(Vec3<float>{}), by_stride = by_start;
    Real by_steps(0), by_step(0);
    march(ray, map, blend.light(), [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
      pass(medium, i, coverage,
           [&](const auto& at, const auto& corners, auto&&, const auto& shade, const BySample<Real>& by)
               DVR_INLINE_LAMBDA {
                 const Real by_length = by.depth * shade.sample.a;
                 by_step = mul_add(by_length, coverage, by_step);
                 by_steps = select(both(coverage > Real(0), ray.steps - i <= Real(1)), by_length, by_steps);
                 if (medium.filter == Filter::nearest) return;
                 const Vec3<Real> moved = by_position(corners, at.fraction, by_value(shade, by.sample, medium.optics));
                 by_start = by_start + moved;
                 by_stride = by_stride + moved * i;
               });
    });
    store(by_start.x, by_start.y, by_start.z, by_stride.x, by_stride.y, by_stride.z, by_steps * blend.light().step(),
          by_step);
  }
};

DVR_KERNELS_END
#endif
