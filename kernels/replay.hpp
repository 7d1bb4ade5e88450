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

template <class Real, bool Shaded>
struct Replay {
  Ray<Real> ray;
  BlendAdjoint<Real> blend;
  Real next;  ///< the first sample not yet replayed
  LampIf<Real, Shaded> lamp;

  Replay() = default;
  /// `by_pixel` is zero for a pixel outside the image. A ray that cannot change the loss gets no samples.
  DVR_INLINE Replay(const AdjointJob& job, Optics optics, int view, const Real& column, const Real& row,
                    const Rgba<Real>& pixel, const Rgba<Real>& by_pixel)
      : ray(pixel_ray<Real>(job, view, column, row)),
        blend(optics, job.march.mode, Real(job.march.step), pixel, by_pixel * Real(1 / max(*job.largest, 1e-37F)),
              job.brightest),
        next(0),
        lamp(job.shading, pixel_line<Real>(job, job.views[view], column, row).direction) {
    ray.steps = select(blend.most().color + blend.most().depth > Real(0), ray.steps, Real(0));
  }

  DVR_INLINE auto has_samples_before(const Real& end) const {
    return both(next < min(end, ray.steps), blend.light().is_lit());
  }

  DVR_INLINE Sensitivity<Real> most() const {
    const auto hits = ray.steps > Real(0);
    return {select(hits, blend.most().color, Real(0)), select(hits, blend.most().depth, Real(0))};
  }

  /// Goes through sample i, and calls `use(cell position, corners, table position, shade, by sample)`. If shaded, it
  /// then calls `use_lighting(cell position, node gradients, by lighting)`, and it may leave out a sample that is
  /// transparent at all densities near its own, unless `AlsoClear`.
  template <bool AlsoClear, class AnyMedium, class Use, class UseLighting>
  DVR_INLINE void pass(const AnyMedium& medium, const Real& i, const Real& coverage, Use use,
                       UseLighting use_lighting) {
    const CellPosition<Real> at = locate(ray.position(i), medium.filter);
    const auto corners = medium.grid.corners(at.cell);
    const auto place = medium.transfer.find(interpolate(corners, at.fraction));
    const auto shade = medium.transfer.shade(place);
    if constexpr (Shaded) {
      if (!AlsoClear && !any((shade.sample.a + abs(shade.slope.a)) * coverage > Real(0))) return;
      const NodeGradients<Real> gradients = node_gradients(medium.grid, at.cell, corners);
      const Lighting<Real> lighting = lamp.lighting(gradients.at(at.fraction));
      const auto [by_lit, by_depth] = blend.pass(lighting.of(shade.sample), coverage);
      Rgba<Real> by_sample = by_lit * lighting.gain;
      by_sample.a = by_lit.a;
      use(at, corners, place, shade, BySample<Real>{by_sample, by_depth});
      use_lighting(at, gradients, lamp.by_lighting(lighting, shade.sample, by_lit));
    } else {
      use(at, corners, place, shade, blend.pass(shade.sample, coverage));
    }
  }

  /// Calls `add(mask, slot, weight, by sample)` for the samples before `end`.
  template <class AnyMedium, class Add>
  DVR_INLINE void to_transfer(const AnyMedium& medium, const Real& end, Add add) {
    const auto visit = [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
      const auto use = [&](auto&&, auto&&, const auto& place, auto&&, const BySample<Real>& by) DVR_INLINE_LAMBDA {
        medium.transfer.spread(place, [&](const Index<Real>& slot, const Real& weight)
                                          DVR_INLINE_LAMBDA { add(coverage > Real(0), slot, weight, by.sample); });
      };
      pass<true>(medium, i, coverage, use, [](auto&&, auto&&, auto&&) DVR_INLINE_LAMBDA {});
    };
    march_until(ray, next, min(end, ray.steps), blend.light(), visit);
  }

  /// Calls `add(mask, cell position, by value)` for the samples before `end`, and for the neighbours that shade them.
  template <class AnyMedium, class Add>
  DVR_INLINE void to_voxels(const AnyMedium& medium, const Real& end, Add add) {
    const auto visit = [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
      const auto add_at = [&](const CellPosition<Real>& at, const auto& by)
                              DVR_INLINE_LAMBDA { add(coverage > Real(0), at, by); };
      const auto use = [&](const auto& at, auto&&, auto&&, const auto& shade, const BySample<Real>& by)
                           DVR_INLINE_LAMBDA { add_at(at, by_value(shade, by.sample, medium.optics)); };
      const auto use_lighting = [&](const auto& at, auto&&, const auto& by) DVR_INLINE_LAMBDA {
        spread_over_neighbors(at, medium.grid.view.size, by.gradient, add_at);
      };
      pass<false>(medium, i, coverage, use, use_lighting);
    };
    march_until(ray, next, min(end, ray.steps), blend.light(), visit);
  }

  /// Calls `store` with the eight numbers of a `ByRay`. Transparent space changes nothing here, so it is skipped.
  template <class AnyMedium, class Store>
  DVR_INLINE void to_ray(const AnyMedium& medium, const SkipMapView& map, Store store) {
    Vec3<Real> by_start = vec3<Real>(Vec3<float>{}), by_stride = by_start, by_direction = by_start;
    Real by_steps(0), by_step(0);
    march(ray, map, blend.light(), [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
      const auto move = [&](const auto& values, const auto& at, const auto& by) DVR_INLINE_LAMBDA {
        if (medium.filter == Filter::nearest) return;
        const Vec3<Real> moved = by_position(values, at.fraction, by);
        by_start = by_start + moved;
        by_stride = by_stride + moved * i;
      };
      const auto use = [&](const auto& at, const auto& corners, auto&&, const auto& shade, const BySample<Real>& by)
                           DVR_INLINE_LAMBDA {
                             const Real by_length = by.depth * shade.sample.a;
                             by_step = mul_add(by_length, coverage, by_step);
                             by_steps = select(both(coverage > Real(0), ray.steps - i <= Real(1)), by_length, by_steps);
                             move(corners, at, by_value(shade, by.sample, medium.optics));
                           };
      const auto use_lighting = [&](const auto& at, const auto& gradients, const auto& by) DVR_INLINE_LAMBDA {
        move(gradients, at, by.gradient);
        by_direction = by_direction + by.direction;
      };
      pass<false>(medium, i, coverage, use, use_lighting);
    });
    if constexpr (Shaded) by_stride = by_stride + lamp.by_stride(by_direction, blend.light().step());
    store(by_start.x, by_start.y, by_start.z, by_stride.x, by_stride.y, by_stride.z, by_steps * blend.light().step(),
          by_step);
  }
};

DVR_KERNELS_END
#endif
