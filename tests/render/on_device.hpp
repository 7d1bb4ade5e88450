#pragma once

#include <gtest/gtest.h>

#include "render/devices.hpp"

namespace diffdvr::test {

/// A fixture that runs on the CPU and on the GPU, and skips with the reason where there is none.
class OnDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const DeviceChoice choice = parse_device(GetParam());
    if (const CudaSurvey cuda = survey_cuda(); choice.kind == DeviceChoice::Kind::cuda && cuda.gpu_count == 0) {
      GTEST_SKIP() << "no GPU: " << cuda.problem;
    }
    device_ = open_device(choice).device;
  }

  Device& device() const { return *device_; }

 private:
  std::unique_ptr<Device> device_;
};

}  // namespace diffdvr::test

#define DIFFDVR_ON_EACH_DEVICE(suite)                               \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "cuda"), \
                           [](const auto& each) { return std::string(each.param); })
