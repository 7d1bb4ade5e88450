// The host works out tables and rays in double precision, and narrows them to the numbers that a kernel takes.
#pragma once

#include "kernels/job.hpp"
#include "kernels/lanes.hpp"
#include "kernels/vec.hpp"

namespace diffdvr {

template <class Number>
Number narrow(double x) {
  return static_cast<Number>(x);
}

template <class Number, class Real>
Triple<Number> narrow(const Vec3<Real>& v) {
  return {narrow<Number>(v.x), narrow<Number>(v.y), narrow<Number>(v.z)};
}

template <class Number, class Real>
Rgba<Number> narrow(const Rgba<Real>& x) {
  return {narrow<Number>(x.r), narrow<Number>(x.g), narrow<Number>(x.b), narrow<Number>(x.a)};
}

}  // namespace diffdvr
