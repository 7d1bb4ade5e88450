// Finding and opening devices.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/cpu_device.hpp"

namespace diffdvr {

/// Throws a MachineError that says why, if there is no such GPU or it cannot be used.
std::unique_ptr<Device> open_gpu(int index);

struct CudaSurvey {
  std::string runtime_version;  ///< empty in a build without CUDA
  std::string driver_version;   ///< the newest CUDA that the driver supports; empty without a driver
  std::string problem;          ///< why there is no GPU
  int gpu_count = 0;
};

CudaSurvey survey_cuda();

/// Such as "2.21.5". Throws a MachineError if NCCL does not load.
std::string nccl_version();

struct DeviceChoice {
  enum class Kind : std::uint8_t { automatic, cpu, cuda };
  Kind kind = Kind::automatic;
  std::optional<int> index;
  std::optional<double> memory;  ///< the most bytes that the job may take of it
};

/// "auto", "cpu", "cuda" or "cuda:N".
DeviceChoice parse_device(std::string_view text);

struct OpenedDevice {
  std::unique_ptr<Device> device;
  std::string why_no_gpu;  ///< where "auto" took the CPU
};

/// Without an index, the ranks of one machine take its GPUs in turn.
OpenedDevice open_device(const DeviceChoice& choice, int local_rank = 0);

}  // namespace diffdvr
