// A ray's path: camera, volume, transfer function, lamp, blend.
#if defined(DIFFDVR_KERNELS_MARCH_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_HPP
#undef DIFFDVR_KERNELS_MARCH_HPP
#else
#define DIFFDVR_KERNELS_MARCH_HPP
#endif

#include "kernels/blend.hpp"
#include "kernels/grid.hpp"
#include "kernels/lamp.hpp"
#include "kernels/node_gradients.hpp"
#include "kernels/ray.hpp"
#include "kernels/skip.hpp"
#include "kernels/transfer.hpp"

DVR_KERNELS_BEGIN

/// What fills the box. A hot kernel passes constants for `filter` and `optics`, and the other cases compile away.
template <class Grid, class Transfer, bool Shaded = false>
struct Medium {
  static constexpr bool is_shaded = Shaded;

  Grid grid;
  Transfer transfer;
  Filter filter;
  Optics optics;
};

/// Calls `visit(i, coverage)` for the samples from `next` up to `end`, unless `light` is spent, and moves `next` on.
/// The lanes of a packet that have finished get a coverage of 0.
template <class Real, class Visit>
DVR_INLINE void march_until(const Ray<Real>& ray, Plain<Real>& next, const Plain<Real>& end, const Light<Real>& light,
                            Visit visit) {
  using P = Plain<Real>;
  while (true) {
    // One mask for the exit and the coverage, so that with a single lane the second choice compiles away.
    const auto is_left = next < end, goes_on = both(is_left, light.is_lit());
    if (!any(goes_on)) return;
    // The sample's place does not depend on the light, so a CPU can fetch it before the last one is blended.
    const Real i(select(is_left, next, P(0)));
    visit(i, select(goes_on, ray.coverage(i), Real(0)));
    next = select(is_left, next + P(1), next);
  }
}

/// The same for the whole ray, leaving out the samples that `map` proves transparent.
template <class Real, class Visit>
DVR_INLINE void march(const Ray<Real>& ray, const SkipMapView& map, const Light<Real>& light, Visit visit) {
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
    march_until(ray, i, end, light, visit);
  }
}

template <class Real, class Job, class AnyMedium>
DVR_INLINE Rgba<Real> render_pixel(const Job& job, const AnyMedium& medium, int view, const Plain<Real>& column,
                                   const Plain<Real>& row) {
  const Ray<Real> ray = pixel_ray<Real>(job, view, column, row);
  const LampIf<Real, AnyMedium::is_shaded> lamp(job.shading,
                                                pixel_line<Real>(job, job.views[view], column, row).direction);
  Light<Real> light(medium.optics, job.march.mode, Real(job.march.step));
  Rgba<Real> emitted = zero_rgba<Real>();
  march(ray, job.skip_map, light, [&](const Real& i, const Real& coverage) DVR_INLINE_LAMBDA {
    const CellPosition<Real> at = locate(ray.position(i), medium.filter);
    const auto corners = medium.grid.corners(at.cell);
    Rgba<Real> sample = apply(medium.transfer, interpolate(corners, at.fraction));
    if constexpr (AnyMedium::is_shaded) {
      // A transparent sample needs no light, unless it carries a derivative.
      if (!std::is_same_v<Real, Plain<Real>> || any(plain(sample.a * coverage) > Plain<Real>(0)))
        sample = lamp.lighting(node_gradients(medium.grid, at.cell, corners).at(at.fraction)).of(sample);
    }
    const Real weight = light.absorb(sample.a, coverage);
    if (medium.optics != Optics::depth_only) emit(emitted, sample, weight);
  });
  return over(light.pixel(emitted), rgba<Real>(job.background));
}

DVR_KERNELS_END
#endif
