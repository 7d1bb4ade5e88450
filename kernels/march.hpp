// A ray's path: camera, volume, transfer function, blend.
#if defined(DIFFDVR_KERNELS_MARCH_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_HPP
#undef DIFFDVR_KERNELS_MARCH_HPP
#else
#define DIFFDVR_KERNELS_MARCH_HPP
#endif

#include "kernels/blend.hpp"
#include "kernels/grid.hpp"
#include "kernels/ray.hpp"
#include "kernels/skip.hpp"
#include "kernels/transfer.hpp"

DVR_KERNELS_BEGIN

/// What fills the box. A hot kernel passes constants for `filter` and `blending`, and the other cases compile away.
template <class Grid, class Transfer>
struct Medium {
  Grid grid;
  Transfer transfer;
  Filter filter;
  Blending blending;

  template <class Real>
  DVR_INLINE auto value(const Vec3<Real>& position) const {
    const CellPosition<Real> at = locate(position, filter);
    return interpolate(grid.corners(at.cell), at.fraction);
  }
};

/// Calls `visit(i, coverage)` for the samples of a ray in order, until it ends or `light` is spent. It leaves out
/// samples that `map` proves transparent. The lanes of a packet that have finished get a coverage of 0.
template <class Real, class Visit>
DVR_INLINE void march(const Ray<Real>& ray, const SkipMapView& map, const Attenuation<Real>& light, Visit visit) {
  using P = Plain<Real>;
  const P steps = plain(ray.steps);
  const Skipper<P> skipper(map, ray);
  for (P i(0); any(both(i < steps, light.is_lit()));) {
    P end = steps;
    if (map.cubes != nullptr) {
      for (auto leaping = both(i < steps, light.is_lit()); any(leaping);) {
        const P leap = select(leaping, skipper.leap(select(leaping, i, P(0))), P(0));
        i = i + leap;
        leaping = both(leap > P(0), i < steps);
      }
      end = min(i + P(map.burst), steps);
    }
    for (; any(both(i < end, light.is_lit())); i = i + P(1)) {
      const Real sample(select(i < end, i, P(0)));
      visit(sample, select(both(i < end, light.is_lit()), ray.coverage(sample), Real(0)));
    }
  }
}

/// The premultiplied pixel.
template <class Real, class AnyMedium>
DVR_INLINE Rgba<Real> composite(const Ray<Real>& ray, const Real& step, const AnyMedium& medium,
                                const SkipMapView& map) {
  Attenuation<Real> light(medium.blending, step);
  Rgba<Real> pixel = zero_rgba<Real>();
  march(ray, map, light, [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
    const Rgba<Real> sample = medium.transfer(medium.value(ray.position(i)));
    emit(pixel, sample, light.absorb(sample.a, coverage));
  });
  pixel.a = Real(1) - light.transmittance();
  return pixel;
}

template <class Real, class Number>
DVR_INLINE Line<Real> pixel_line(const RenderJob<Number>& job, int view, const Plain<Real>& column,
                                 const Plain<Real>& row) {
  using P = Plain<Real>;
  return pixel_line(job.views[view], Real(column - P(0.5F * (job.width - 1))), Real(row - P(0.5F * (job.height - 1))));
}

template <class Real, class Number, class AnyMedium>
DVR_INLINE Rgba<Real> render_pixel(const RenderJob<Number>& job, const AnyMedium& medium, int view,
                                   const Plain<Real>& column, const Plain<Real>& row) {
  const Real step(job.march.step);
  const Ray<Real> ray = enter_box(pixel_line<Real>(job, view, column, row), step, job.march);
  return over(composite(ray, step, medium, job.skip_map), rgba<Real>(job.background));
}

DVR_KERNELS_END
#endif
