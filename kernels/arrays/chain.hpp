// From what the rays' kernels leave to the derivatives that the host wants.
#pragma once

#include <cstdint>

#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/ray.hpp"
#include "kernels/math/rgba.hpp"

namespace diffdvr {

/// Takes each pixel's `RayGradient` back through the box, by dual numbers, and sums for each view the derivative by the
/// six vectors of its `ViewRays`, in their order, and by the step.
struct ViewGradients {
  static constexpr int width = 6 * 3 + 1;

  RayAdjointJob job;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return job.view_count; }
  DVR_INLINE std::int64_t count() const { return static_cast<std::int64_t>(job.width) * job.height; }

  DVR_INLINE void add(std::int64_t view, std::int64_t pixel, double* sum) const {
    const RayGradient d_ray = job.d_rays[view * count() + pixel];
    const Vec3<float> d_start = vec3<float>(d_ray.start), d_stride = vec3<float>(d_ray.stride);
    if (d_start == Vec3<float>{} && d_stride == Vec3<float>{} && d_ray.steps == 0 && d_ray.step == 0) return;
    const int row = static_cast<int>(pixel) / job.width, column = static_cast<int>(pixel) - row * job.width;
    const float x = from_middle(static_cast<float>(column), job.width),
                y = from_middle(static_cast<float>(row), job.height);
    const Line<float> line = pixel_line(job.views[view], x, y);

    // `seed` counts through the line's anchor, its direction and the step.
    const auto derivative = [&](int seed) DVR_INLINE_LAMBDA {
      const auto lift = [&](float value, int place)
                            DVR_INLINE_LAMBDA { return Dual<float>(value, place == seed ? 1 : 0); };
      const auto lift3 = [&](const Vec3<float>& v, int first) DVR_INLINE_LAMBDA {
        return Vec3<Dual<float>>{lift(v.x, first), lift(v.y, first + 1), lift(v.z, first + 2)};
      };
      const Line<Dual<float>> seeded{lift3(line.anchor, 0), lift3(line.direction, 3), Dual<float>(line.lead)};
      const Ray<Dual<float>> ray = cross_box(seeded, lift(job.march.step, 6), job.march);
      const auto moved = dot(vec3<Dual<float>>(d_start), ray.start) + dot(vec3<Dual<float>>(d_stride), ray.stride);
      return static_cast<double>(moved.tangent + d_ray.steps * ray.steps.tangent) * *job.max_d_pixel;
    };
    DVR_UNROLL
    for (int seed = 0; seed < 6; ++seed) {
      const double value = derivative(seed);
      double* first = sum + seed / 3 * 9 + seed % 3;
      first[0] += value;
      first[3] += value * x;
      first[6] += value * y;
    }
    sum[width - 1] += derivative(6) + static_cast<double>(d_ray.step) * *job.max_d_pixel;
  }
};

/// Forward mode's last step: for each view, the loss's derivative along the pixels' tangents.
struct TangentSums {
  static constexpr int width = 1;

  const Rgba<float>*tangents, *d_pixels;
  std::int64_t view_count, area;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return view_count; }
  DVR_INLINE std::int64_t count() const { return area; }

  DVR_INLINE void add(std::int64_t view, std::int64_t pixel, double* sum) const {
    sum[0] += dot(rgba<double>(tangents[view * area + pixel]), rgba<double>(d_pixels[view * area + pixel]));
  }
};

/// Turns a batch's integer sums into floats, and clears them for the next.
struct CollectSums {
  IntegerSums source;
  const float* max_d_pixel;
  double factor;
  bool adds;  ///< to what `totals` holds
  float* totals;

  DVR_INLINE std::int64_t count() const { return source.size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const double unit = source.channels == 1 || index % 4 == 3 ? source.unit.absorption : source.unit.color;
    const auto sum = static_cast<float>(static_cast<double>(source.counts[index]) * (unit * *max_d_pixel * factor));
    totals[index] = adds ? totals[index] + sum : sum;
    source.counts[index] = 0;
  }
};

}  // namespace diffdvr
