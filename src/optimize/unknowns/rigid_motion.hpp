// Moving cameras as one rigid body.
#pragma once

#include "render/camera_rays.hpp"

namespace diffdvr {

/// Six numbers: turns by yaw, pitch and roll about a pivot, in radians, and shifts along the turned right, top and
/// backwards. For an orbit they are the changes of its own numbers.
class RigidMotion {
 public:
  template <class Real>
  using Numbers = std::array<Real, 6>;

  /// With `any_way`, the motion is to reach every pose, so it takes the axes and the pivot that do that best.
  RigidMotion(const Camera& camera, const Vec3d& volume_center, bool any_way);

  template <class Real>
  Vec3<Real> turn(const Numbers<Real>& numbers, Vec3<Real> v) const {
    for (int i = 2; i >= 0; --i) v = turned(v, turn_axes_[i], numbers[i]);
    return v;
  }

  template <class Real>
  Vec3<Real> move(const Numbers<Real>& numbers, const Vec3d& point) const {
    const Vec3<Real> shift = shifts_.vector(Vec3<Real>{numbers[3], numbers[4], numbers[5]});
    return vec3<Real>(pivot_) + turn(numbers, vec3<Real>(point - pivot_) + shift);
  }

  template <class Real>
  CameraFrame<Real> move(const Numbers<Real>& numbers, const CameraFrame<double>& frame) const {
    return {move(numbers, frame.eye), turn(numbers, vec3<Real>(frame.right)), turn(numbers, vec3<Real>(frame.top)),
            turn(numbers, vec3<Real>(frame.front))};
  }

  /// A camera of the same type.
  Camera move(const Numbers<double>& numbers, const Camera& camera) const;

  Affine affine(const Numbers<double>& numbers) const;

 private:
  Vec3d pivot_;
  std::array<Vec3d, 3> turn_axes_;
  Affine shifts_;
};

}  // namespace diffdvr
