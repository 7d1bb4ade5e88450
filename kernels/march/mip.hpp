// Projections: a pixel has the colour of one density of its ray. That is the greatest, the least, or the mean; a
// slice's ray has only one. kernels/stack/projection.hpp has their derivatives.
#if defined(DIFFDVR_KERNELS_MARCH_MIP_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_MIP_HPP
#undef DIFFDVR_KERNELS_MARCH_MIP_HPP
#else
#define DIFFDVR_KERNELS_MARCH_MIP_HPP
#endif

#include "kernels/march/march.hpp"

DVR_KERNELS_BEGIN

/// Goes through a ray's samples for its density.
template <class Real>
class RayDensity {
 public:
  using P = Plain<Real>;

  RayDensity() = default;
  DVR_INLINE RayDensity(Mode mode, float density_sign)
      : is_mean_(mode == Mode::average),
        sign_(mode == Mode::minip ? -density_sign : density_sign),
        index_(0),
        greatest_(-3e38F),
        sum_(0),
        length_(0) {}

  /// A sample counts if it covers any of its step.
  DVR_INLINE void take(const P& index, const Real& value, const Real& coverage) {
    length_ = length_ + coverage;
    if (is_mean_) {
      sum_ = mul_add(value, coverage, sum_);
      return;
    }
    const auto is_greater = both(plain(value) * sign_ > plain(greatest_), plain(coverage) > P(0));
    greatest_ = select(is_greater, value * Real(sign_), greatest_);
    index_ = select(is_greater, index, index_);
  }

  DVR_INLINE Mask<Real> hits() const { return plain(length_) > P(0); }
  DVR_INLINE Real length() const { return select(hits(), length_, Real(1)); }
  DVR_INLINE Real value() const {
    return select(hits(), is_mean_ ? sum_ / length() : greatest_ * Real(sign_), Real(0));
  }
  /// Of the sample that gave the value, unless that is a mean.
  DVR_INLINE const P& index() const { return index_; }

 private:
  bool is_mean_;
  P sign_, index_;
  Real greatest_, sum_, length_;
};

/// Premultiplied. `distance` is the job's `projection_distance`.
template <class Real>
DVR_INLINE Rgba<Real> projected_pixel(Rgba<Real> color, const Mask<Real>& hits, float distance) {
  const Real alpha = distance > 0 ? Real(1) - pow2(color.a * Real(-log2_e * distance)) : Real(1);
  color.a = Real(1);
  return color * select(hits, alpha, Real(0));
}

/// A pixel's value, and the length of its ray in steps, which is 0 on a miss.
template <class Real, class Transfer>
DVR_INLINE Rgba<Real> projection_pixel(const RenderJob<float>& job, const Transfer& transfer, const Real& value,
                                       const Real& steps) {
  if (job.march.brick.whole_depth > 0) return {value, steps, Real(0), Real(0)};  // the bricks' values are joined first
  return over(projected_pixel(apply(transfer, value), steps > Real(0), job.projection_distance),
              rgba<Real>(job.background));
}

template <class Real, class AnyMedium>
DVR_INLINE Rgba<Real> mip_pixel(const RenderJob<float>& job, const AnyMedium& medium, int view, const Real& column,
                                const Real& row) {
  const Ray<Real> ray = pixel_ray<Real>(job, view, column, row, may_be_brick(medium)).ray;
  const Real last = max(ray.sample_count() - Real(1), Real(0));
  RayDensity<Real> density(job.march.mode, job.density_sign);
  for (Real i(0); any(i < ray.steps); i = i + Real(1)) {
    const auto sample = medium.field.sample(ray.point(min(i, last)));
    density.take(i, sample.value, covered(sample, ray.coverage(i)));
  }
  return projection_pixel(job, medium.transfer, density.value(), select(density.hits(), density.length(), Real(0)));
}

/// The same pixel, for a job with a map of peaks. It leaps over each block that cannot pass the greatest sample so far,
/// and it looks first where the map is highest, so that this is great from the start.
template <class Real, class AnyMedium>
DVR_INLINE Rgba<Real> mip_pixel_by_peaks(const RenderJob<float>& job, const AnyMedium& medium, int view,
                                         const Real& column, const Real& row) {
  constexpr int burst = 8;
  const Ray<Real> ray = pixel_ray<Real>(job, view, column, row, may_be_brick(medium)).ray;
  const Skipper<Real> skipper(job.skip_map, ray);
  const Real last = max(ray.sample_count() - Real(1), Real(0));
  const Real sign(job.march.mode == Mode::minip ? -job.density_sign : job.density_sign);
  Real greatest(-3e38F), highest(-3e38F), guess(0);
  const auto take_burst = [&](const Real& first) DVR_INLINE_LAMBDA {
    for (int k = 0; k < burst; ++k)
      greatest = max(medium.field.sample(ray.point(min(first + Real(k), last))).value * sign, greatest);
  };

  const Real samples_per_block = Real(1 / job.skip_map.blocks_per_cell) / max_norm(ray.stride);
  for (Real i(0); any(i < ray.steps); i = i + max(Real(2) * samples_per_block, Real(burst))) {
    const Real place = min(floor(i), last), peak = skipper.peak(place);
    guess = select(peak > highest, place, guess);
    highest = max(peak, highest);
  }
  take_burst(guess);

  for (Real i(0); any(i < ray.steps); i = i + Real(burst)) {
    for (Mask<Real> leaping = i < ray.steps; any(leaping);) {
      const Real leap = select(leaping, skipper.leap_below(min(i, last), greatest), Real(0));
      i = i + leap;
      leaping = both(leap > Real(0), i < ray.steps);
    }
    if (any(i < ray.steps)) take_burst(i);
  }
  return projection_pixel(job, medium.transfer, greatest * sign, ray.steps);
}

DVR_KERNELS_END
#endif
