#include "render/on_device.hpp"

#include <hwy/targets.h>

#include <map>

namespace diffdvr::test {
namespace {

/// 0 stands for the best.
void choose_target(std::int64_t target) {
  hwy::SetSupportedTargetsForTest(target);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

/// By the name of the code that really runs, since the kernels leave some targets out.
std::map<std::string, std::int64_t> lesser_targets() {
  const std::string best = open_cpu()->traits().model;
  std::map<std::string, std::int64_t> targets;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    choose_target(target);
    targets[open_cpu()->traits().model] = target;
  }
  choose_target(0);
  targets.erase(best);
  return targets;
}

}  // namespace

std::vector<std::string> devices_and_instruction_sets() {
  std::vector<std::string> names{"cpu", "cuda"};
  for (const auto& [name, target] : lesser_targets()) names.push_back(name);
  return names;
}

void OnDevice::SetUp() {
  if (GetParam() == "cuda") {
    if (const CudaSurvey cuda = survey_cuda(); cuda.gpu_count == 0) GTEST_SKIP() << "no GPU: " << cuda.problem;
    device_ = open_gpu(0);
    return;
  }
  if (GetParam() != "cpu") choose_target(lesser_targets().at(GetParam()));
  device_ = open_cpu();
}

void OnDevice::TearDown() { choose_target(0); }

}  // namespace diffdvr::test
