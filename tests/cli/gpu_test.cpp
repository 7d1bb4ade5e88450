// What the program says of a GPU that it cannot use. An old driver is in tests/toolchain.
#include <gmock/gmock.h>

#include "cli/program.hpp"
#include "device/devices.hpp"

namespace diffdvr::test {
namespace {

using testing::HasSubstr;

class UnusableGpu : public Program {
 protected:
  void SetUp() override {
    if (const CudaSurvey cuda = survey_cuda(); cuda.gpu_count == 0) GTEST_SKIP() << "no GPU: " << cuda.problem;
    write_scene("a.json");
  }

  /// Asked for, it is an error. Left to choose, the program says the same and takes the CPU.
  void expect_said(const std::string& words, const std::string& before = "") const {
    const Finished asked = run("render a.json --device cuda", before), chosen = run("render a.json", before);
    EXPECT_EQ(asked.status, 3);
    EXPECT_THAT(asked.err, HasSubstr(words));
    EXPECT_EQ(chosen.status, 0);
    EXPECT_THAT(chosen.err, HasSubstr(words));
  }
};

TEST_F(UnusableGpu, HiddenOneIsNamed) { expect_said("see CUDA_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES="); }

TEST_F(UnusableGpu, OneWithoutCodeNamesItsArchitecture) {
  // The driver may use neither the machine code nor the PTX.
  expect_said("set CUDAARCHS=", "CUDA_FORCE_PTX_JIT=1 CUDA_DISABLE_PTX_JIT=1");
}

TEST_F(UnusableGpu, FullOneSaysSo) {
  const auto gpu = open_gpu(0);
  constexpr double left = 32 << 20;  // less than a process needs to start on it
  const auto held = gpu->allocate(static_cast<std::size_t>(gpu->free_bytes() - left));
  expect_said("out of memory");
  EXPECT_THAT(fail("render a.json --device cuda", 3), HasSubstr("end other jobs"));
}

}  // namespace
}  // namespace diffdvr::test
