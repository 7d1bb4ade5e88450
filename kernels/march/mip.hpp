// Maximum intensity projection.
#if defined(DIFFDVR_KERNELS_MARCH_MIP_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_MIP_HPP
#undef DIFFDVR_KERNELS_MARCH_MIP_HPP
#else
#define DIFFDVR_KERNELS_MARCH_MIP_HPP
#endif

#include "kernels/march/march.hpp"

DVR_KERNELS_BEGIN

/// The colour of the ray's greatest density.
template <class Real, class AnyMedium>
DVR_INLINE Rgba<Real> mip_pixel(const RenderJob<float>& job, const AnyMedium& medium, int view, const Real& column,
                                const Real& row) {
  const Ray<Real> ray = pixel_ray<Real>(job, view, column, row).ray;
  const Real sign(job.density_sign), last = max(ray.sample_count() - Real(1), Real(0));
  Real greatest(-3e38F);
  for (Real i(0); any(i < ray.steps); i = i + Real(1)) {
    const auto sample = medium.field.sample(ray.point(min(i, last)));
    const Real density = max(sample.value * sign, greatest);
    if constexpr (HasCoverage<decltype(sample)>) {
      greatest = select(sample.coverage > Real(0), density, greatest);
    } else {
      greatest = density;
    }
  }

  const auto hits = both(ray.steps > Real(0), greatest > Real(-3e38F));
  Rgba<Real> color = apply(medium.transfer, select(hits, greatest * sign, Real(0)));
  const Real alpha =
      job.projection_distance > 0 ? Real(1) - pow2(color.a * Real(-log2_e * job.projection_distance)) : Real(1);
  color.a = Real(1);
  return over(color * select(hits, alpha, Real(0)), rgba<Real>(job.background));
}

DVR_KERNELS_END
#endif
