#include "device/devices.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "kernels/neural/model_kernels.hpp"

namespace diffdvr {

std::unique_ptr<ModelKernels> ForwardingDevice::prepare(const Architecture& architecture, Precision precision) {
  return inner_.prepare(architecture, precision);
}

DeviceChoice parse_device(std::string_view text) {
  const std::string name = lower(text);
  if (name == "auto") return {DeviceChoice::Kind::automatic};
  if (name == "cpu") return {DeviceChoice::Kind::cpu};
  DeviceChoice gpu{DeviceChoice::Kind::cuda};
  if (name == "cuda") return gpu;
  if (constexpr std::string_view prefix = "cuda:"; name.starts_with(prefix)) {
    gpu.index = to_number<int>(name.substr(prefix.size()));
    if (gpu.index >= 0) return gpu;
  }
  throw InputError(R"(--device: found "{}"; expected auto, cpu, cuda or cuda:N)", text);
}

OpenedDevice open_device(const DeviceChoice& choice, int local_rank) {
  if (choice.kind == DeviceChoice::Kind::cpu) return {open_cpu()};
  try {
    return {open_gpu(choice.index.value_or(local_rank % std::max(survey_cuda().gpu_count, 1)))};
  } catch (const MachineError& error) {
    if (choice.kind == DeviceChoice::Kind::automatic) return {open_cpu(), error.what()};
    throw MachineError("--device cuda: {}; --device cpu needs no GPU", error.what());
  }
}

}  // namespace diffdvr
