// The derivatives by `bones` and `skinning`, over any number of batches of rays or of points.
#pragma once

#include <functional>

#include "render/pose/stored_pose.hpp"

namespace diffdvr {

class PoseAdjoint {
 public:
  explicit PoseAdjoint(StoredPose& pose) : pose_(pose) {}

  /// For the pose in use.
  void start(const Wrt& wrt);
  /// `work` adds a batch's terms to the sums that it is given, in units of `unit`, which lies on the device. For
  /// `skinning` it runs twice.
  void add(std::int64_t slots, const float* unit, double factor, const std::function<void(const PoseSums&)>& work);
  /// Those that were asked for.
  Blocks finish();

 private:
  StoredPose& pose_;
  Device& device_ = pose_.device();
  std::vector<double> d_rows_;
  std::shared_ptr<Buffer<float>> d_skinning_;
  Buffer<Rgba<float>> slots_{device_};
  Buffer<double> totals_{device_};
  Buffer<std::int64_t> counts_{device_};
  Buffer<float> greatest_{device_};
};

}  // namespace diffdvr
