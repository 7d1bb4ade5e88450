// From what the rays' kernels leave to the derivatives that the host wants.
#pragma once

#include <cstdint>

#include "kernels/arrays/greatest.hpp"
#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/ray.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/optics/blend.hpp"

namespace diffdvr {

/// Takes one pixel's `RayGradient` back through the box, by dual numbers.
class LineGradient {
 public:
  /// The places of a line's numbers.
  static constexpr int anchor = 0, direction = 3, step = 6, lead = 7, reach = 8;

  DVR_INLINE LineGradient(const RayAdjointJob& job, std::int64_t view, std::int64_t pixel)
      : job_(job),
        view_(static_cast<int>(view)),
        row_(static_cast<int>(pixel) / job.width),
        column_(static_cast<int>(pixel) - row_ * job.width),
        d_line_(job.d_lines == nullptr ? nullptr : job.d_lines + view * job.area() + pixel),
        d_ray_(job.d_lines == nullptr ? job.d_rays[view * job.area() + pixel] : RayGradient{}),
        unit_(job.is_of_depth ? d_depth_in_front(job.march.mode, rgba<double>(job.pixels[view * job.area() + pixel]),
                                                 rgba<double>(job.d_pixels[view * job.area() + pixel]))
                              : *job.max_d_pixel) {}

  /// If the derivative by any pixel is not finite, every one of these is NaN.
  DVR_INLINE bool is_zero() const {
    return d_line_ == nullptr && vec3<float>(d_ray_.start) == Vec3<float>{} &&
           vec3<float>(d_ray_.stride) == Vec3<float>{} && d_ray_.steps == 0 && d_ray_.step == 0 &&
           is_finite(*job_.max_d_pixel);
  }

  DVR_INLINE float x() const { return from_middle(static_cast<float>(column_), job_.width) + job_.subpixel.x; }
  DVR_INLINE float y() const { return from_middle(static_cast<float>(row_), job_.height) + job_.subpixel.y; }
  DVR_INLINE Line<float> line() const {
    return pixel_line<float>(job_, view_, static_cast<float>(column_), static_cast<float>(row_));
  }

  DVR_INLINE Line<float> spanned_line() const {
    return spanned(line(), job_, view_, static_cast<float>(column_), static_cast<float>(row_));
  }

  /// The derivative by the number at `place` of the pixel's `line`.
  DVR_INLINE double by(const Line<float>& line, int place) const {
    if (d_line_ != nullptr) return d_line_->at[place];
    const auto lift = [&](float value, int at) DVR_INLINE_LAMBDA { return Dual<float>(value, at == place ? 1 : 0); };
    const auto lift3 = [&](const Vec3<float>& v, int first) DVR_INLINE_LAMBDA {
      return Vec3<Dual<float>>{lift(v.x, first), lift(v.y, first + 1), lift(v.z, first + 2)};
    };
    const Line<Dual<float>> seeded{lift3(line.anchor, anchor), lift3(line.direction, direction), lift(line.lead, lead),
                                   lift(line.step, step), lift(line.reach, reach)};
    const Ray<Dual<float>> ray = cross_box(seeded, job_.march);
    const auto moved =
        dot(vec3<Dual<float>>(d_ray_.start), ray.start) + dot(vec3<Dual<float>>(d_ray_.stride), ray.stride);
    const double unit = is_finite(*job_.max_d_pixel) ? unit_ : *job_.max_d_pixel;
    const double through_box = (moved.tangent + d_ray_.steps * ray.steps.tangent) * unit;
    return place == step ? through_box + d_ray_.step * unit : through_box;
  }

  DVR_INLINE Vec3<double> by_vector(const Line<float>& line, int first) const {
    return {by(line, first), by(line, first + 1), by(line, first + 2)};
  }

 private:
  const RayAdjointJob& job_;
  int view_, row_, column_;
  const LineTerms* d_line_;
  RayGradient d_ray_;
  double unit_;  ///< of that
};

/// Sums for each view the derivative by the six vectors of its `ViewRays`, in their order, and by the step.
struct ViewGradients {
  static constexpr int width = 6 * 3 + 1;

  RayAdjointJob job;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return job.view_count; }
  DVR_INLINE std::int64_t count() const { return job.area(); }

  DVR_INLINE void add(std::int64_t view, std::int64_t pixel, double* sum) const {
    const LineGradient gradient(job, view, pixel);
    if (gradient.is_zero()) return;
    const Line<float> line = gradient.line();
    DVR_UNROLL
    for (int place = 0; place < LineGradient::step; ++place) {
      const double value = gradient.by(line, place);
      double* first = sum + place / 3 * 9 + place % 3;
      first[0] += value;
      first[3] += value * gradient.x();
      first[6] += value * gradient.y();
    }
    sum[width - 1] += gradient.by(line, LineGradient::step);
  }
};

/// Each pixel's derivative by its ray in the world, and by its step.
struct PixelRayGradients {
  RayAdjointJob job;
  double factor, spacing;
  bool has_cameras;  ///< whose rays count as having directions of unit length
  float* d_rays;     ///< [pixel, 6]: by origin and direction; or null
  float* d_steps;    ///< [pixel]: by the step in units of `spacing`; or null

  DVR_INLINE std::int64_t count() const { return job.view_count * job.area(); }

  // With M from the world to node indices, anchor = M (origin + lead direction), and any lead gives the same ray.
  DVR_INLINE void operator()(std::int64_t index) const {
    const LineGradient gradient(job, index / job.area(), index % job.area());
    const Line<float> line = gradient.line();
    if (d_steps != nullptr)
      d_steps[index] =
          gradient.is_zero() ? 0 : static_cast<float>(gradient.by(line, LineGradient::step) * spacing * factor);
    if (d_rays == nullptr) return;
    Vec3<double> d_origin{}, d_direction{};
    if (!gradient.is_zero()) {
      const Vec3<double> d_anchor = gradient.by_vector(line, LineGradient::anchor);
      const auto along = [&](int axis)
                             DVR_INLINE_LAMBDA { return dot(vec3<double>(job.march.world_to_index[axis]), d_anchor); };
      d_origin = {along(0), along(1), along(2)};
      d_direction = gradient.by_vector(line, LineGradient::direction) + d_origin * double{line.lead};
      if (has_cameras) d_direction = d_direction * double{norm(line.direction)};
    }
    DVR_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      d_rays[6 * index + axis] = static_cast<float>(d_origin[axis] * factor);
      d_rays[6 * index + 3 + axis] = static_cast<float>(d_direction[axis] * factor);
    }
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
    const double unit =
        source.channels == 1 || index % 4 == 3 ? source.scales->unit.absorption : source.scales->unit.color;
    const auto sum = static_cast<float>(static_cast<double>(source.counts[index]) * (unit * *max_d_pixel * factor));
    totals[index] = adds ? totals[index] + sum : sum;
    source.counts[index] = 0;
  }
};

}  // namespace diffdvr
