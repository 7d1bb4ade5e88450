// From a caller's rays and steps to a line for each pixel.
#pragma once

#include <cstdint>

#include "kernels/arrays/greatest.hpp"
#include "kernels/march/ray.hpp"

namespace diffdvr {

/// Numbers for each pixel, and in forward mode their tangents. Either may be null.
struct PixelNumbers {
  const float *values, *tangents;

  DVR_INLINE Dual<double> operator[](std::int64_t index) const {
    return {values[index], tangents == nullptr ? 0 : tangents[index]};
  }
  DVR_INLINE Vec3<Dual<double>> vector(std::int64_t first) const {
    return {(*this)[first], (*this)[first + 1], (*this)[first + 2]};
  }
};

/// What is not given comes from the job's cameras and step.
template <class Number>
struct MakeLines {
  using Real = Dual<double>;

  RenderJob<Number> job;
  PixelNumbers rays;      ///< [pixel, 6]: origin and direction in the world
  PixelNumbers steps;     ///< [pixel], in units of `spacing`
  Triple<double> center;  ///< of the box, in the world
  Triple<double> middle;  ///< the same, in node indices
  double spacing;

  DVR_INLINE std::int64_t count() const { return job.view_count * job.area(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    Line<Real> line = rays.values == nullptr ? from_camera(index) : from_ray(index);
    if (steps.values != nullptr) line.step = steps[index] * Real(spacing);
    job.lines.anchors[index] = row(line.anchor, line.lead);
    job.lines.directions[index] = row(line.direction, line.step);
  }

  DVR_INLINE Line<Real> from_camera(std::int64_t index) const {
    const std::int64_t pixel = index % job.area(), rows_above = pixel / job.width;
    return camera_line<Real>(job, job.views[index / job.area()], static_cast<double>(pixel % job.width),
                             static_cast<double>(rows_above));
  }

  /// Its anchor is the point nearest the box's middle.
  DVR_INLINE Line<Real> from_ray(std::int64_t index) const {
    const Vec3<Real> offset = rays.vector(6 * index) - vec3<Real>(center), direction = rays.vector(6 * index + 3);
    const Real lead(-plain(dot(offset, direction)) / plain(dot(direction, direction)));
    return {vec3<Real>(middle) + to_index_space(offset + direction * lead, job.march), direction, lead,
            Real(job.march.step)};
  }

  DVR_INLINE static Number stored(const Real& x) {
    if constexpr (std::is_same_v<Number, Seeded>) {
      return {static_cast<float>(x.value), static_cast<float>(x.tangent)};
    } else {
      return static_cast<float>(x.value);
    }
  }

  DVR_INLINE static Rgba<Number> row(const Vec3<Real>& v, const Real& last) {
    return {stored(v.x), stored(v.y), stored(v.z), stored(last)};
  }
};

/// What the host must know of the rays and steps before it marches them. Each number is a greatest value.
struct LineLimits {
  float step, per_step;  ///< infinite if a step is not a number above 0
  float bad_ray;         ///< 1 if a ray is not finite, or has no direction
};

struct FindLineLimits {
  /// Squares of lengths within this factor of 1 are normal floats.
  static constexpr float max_length = 1e15F;

  const float *rays, *steps;  ///< as in MakeLines
  std::int64_t size;
  LineLimits* limits;  ///< zero at first

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    if (steps != nullptr) {
      raise_to(&limits->step, steps[index]);
      raise_to(&limits->per_step, steps[index] > 0 ? 1 / steps[index] : float_infinity);
    }
    if (rays == nullptr) return;
    const float* ray = rays + 6 * index;
    const float distance = norm(Vec3<float>{ray[0], ray[1], ray[2]}),
                length = norm(Vec3<float>{ray[3], ray[4], ray[5]});
    const bool is_sound = distance < max_length && length < max_length && length > 1 / max_length;
    if (!is_sound) raise_to(&limits->bad_ray, 1);
  }
};

}  // namespace diffdvr
