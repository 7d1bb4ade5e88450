// For a GPU that drives a display, whose watchdog ends any kernel that runs for more than a few seconds.
#pragma once

#include "device/device.hpp"

namespace diffdvr {

/// Marches a job's tiles in several launches. Every result keeps its bits.
class ShortLaunches final : public ForwardingDevice {
 public:
  /// Half a second's work for the slowest GPUs, in plain samples.
  static constexpr double usual_budget = 0x1p29;

  explicit ShortLaunches(std::unique_ptr<Device> inner, double budget = usual_budget)
      : ForwardingDevice(*inner), inner_(std::move(inner)), budget_(budget) {}

  void march(const FieldKernels& field, const RayTask& task) override;

 private:
  std::unique_ptr<Device> inner_;
  double budget_;
};

}  // namespace diffdvr
