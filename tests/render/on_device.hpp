#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "device/devices.hpp"

namespace diffdvr::test {

/// "cpu", "cuda", and the name of each further instruction set that this CPU can run the kernels in.
std::vector<std::string> devices_and_instruction_sets();

/// A fixture that runs on each of those, and skips with the reason where there is no GPU.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override;

  Device& device() const { return *device_; }

 private:
  std::unique_ptr<Device> device_;
};

}  // namespace diffdvr::test

#define DIFFDVR_ON_EACH_DEVICE(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("cpu", "cuda"), [](const auto& each) { return each.param; })

#define DIFFDVR_ON_EACH_INSTRUCTION_SET(suite)                                         \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(devices_and_instruction_sets()), \
                           [](const auto& each) { return each.param; })
