// The points at rest that a pose takes to a caller's points, and the derivatives through them.
#pragma once

#include "kernels/pose/unpose_job.hpp"
#include "render/pose/pose_adjoint.hpp"

namespace diffdvr {

/// All lie on the device; `PosedPoints` has their layouts.
struct PointArrays {
  const float* points;
  std::int64_t size;
  int roots_each;
  float *roots, *found;
};

class Unposer : Pinned {
 public:
  Unposer(Device& device, const Scene& scene) : pose_(device, scene) {}

  /// Of the parameters it takes `bones` and `skinning`.
  void find(const Blocks& parameters, const PointArrays& arrays);
  /// For the roots that `find` has just given.
  Blocks backward(const PointArrays& arrays, const float* d_roots, float* d_points, const Wrt& wrt);

 private:
  PosedPoints job_for(const PointArrays& arrays) const;

  StoredPose pose_;
  PoseAdjoint adjoint_{pose_};
  Device& device_ = pose_.device();
  Buffer<int> counts_{device_}, order_{device_};
  Buffer<float> one_{device_};
};

}  // namespace diffdvr
