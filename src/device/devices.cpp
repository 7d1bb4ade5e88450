#include "device/devices.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "device/capped_device.hpp"
#include "device/mpi/rank_link.hpp"
#include "kernels/neural/model_kernels.hpp"

namespace diffdvr {

std::unique_ptr<ModelKernels> ForwardingDevice::prepare(const Architecture& architecture, Precision precision) {
  return inner_.prepare(architecture, precision);
}

int bytes_per_number(const GridView& voxels) {
  return voxels.layout == GridLayout::u8 ? 1 : voxels.layout == GridLayout::u16 ? 2 : 4;
}

std::size_t bytes_of(const GridView& voxels) {
  return std::size_t{voxels.has_colors() ? 4U : 1U} * voxels.size.x * voxels.size.y * voxels.size.z *
         bytes_per_number(voxels);
}

std::unique_ptr<DirectLink> Device::open_link(const Communicator& /*ranks*/) { return nullptr; }
std::unique_ptr<DirectLink> ForwardingDevice::open_link(const Communicator& ranks) { return inner_.open_link(ranks); }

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
  if (choice.memory) {
    OpenedDevice opened = open_device({choice.kind, choice.index}, local_rank);
    opened.device = std::make_unique<CappedDevice>(std::move(opened.device), *choice.memory);
    return opened;
  }
  if (choice.kind == DeviceChoice::Kind::cpu) return {open_cpu()};
  try {
    return {open_gpu(choice.index.value_or(local_rank % std::max(survey_cuda().gpu_count, 1)))};
  } catch (const MachineError& error) {
    if (choice.kind == DeviceChoice::Kind::automatic) return {open_cpu(), error.what()};
    throw MachineError("--device cuda: {}; --device cpu needs no GPU", error.what());
  }
}

}  // namespace diffdvr
