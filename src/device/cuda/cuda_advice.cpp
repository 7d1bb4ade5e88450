#include "device/cuda/cuda_advice.hpp"

#include <fmt/format.h>

namespace diffdvr::cuda {
namespace {

// cmake/CudaChecks.cmake has the same limits.
constexpr int oldest_architecture = 70;  // for __grid_constant__
constexpr int oldest_in_cuda_13 = 75;
constexpr int cuda_12 = 12000, cuda_13 = 13000;

std::string error_text(cudaError_t status) {
  return fmt::format("{} ({})", cudaGetErrorString(status), cudaGetErrorName(status));
}

/// Without --fresh, CMake would keep the architectures that it has cached.
std::string how_to_build(int architecture, Versions versions) {
  std::string build = fmt::format("set CUDAARCHS={}, configure with --fresh and build again", architecture);
  if (architecture >= oldest_in_cuda_13 || versions.runtime < cuda_13) return build;
  return "switch to CUDA 12, which environment.yml brings, as 13 cannot compile for this GPU; then " + build;
}

}  // namespace

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string why_no_gpu(cudaError_t status, Versions versions) {
  if (status == cudaErrorNoDevice)
    return "the driver finds no GPU; see CUDA_VISIBLE_DEVICES, or ask the scheduler for one";
  if (status != cudaErrorInsufficientDriver) return "the driver failed: " + error_text(status);
  const bool cuda_12_would_do = versions.driver >= cuda_12 && versions.runtime >= cuda_13;
  return fmt::format("the driver supports CUDA {}, and this build needs {}; update the driver{}",
                     version_text(versions.driver), version_text(versions.runtime),
                     cuda_12_would_do ? ", or build with CUDA 12, which environment.yml brings" : "");
}

std::string why_no_kernels(cudaError_t status, int architecture, Versions versions) {
  std::string failure = "the kernels do not load: " + error_text(status);
  if (architecture < oldest_architecture) {
    return fmt::format("{}; they need compute capability 7.0 or later, and this GPU has {}.{}", failure,
                       architecture / 10, architecture % 10);
  }
  const std::string build = how_to_build(architecture, versions);
  switch (status) {
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction: return fmt::format("{}; this build has no code for it; {}", failure, build);
    case cudaErrorUnsupportedPtxVersion:
      return fmt::format("{}; the driver compiles code of CUDA {} at most, and this is of {}; update the driver, or {}",
                         failure, version_text(versions.driver), version_text(versions.runtime), build);
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      return fmt::format("{}; this build leaves compiling for this GPU to the driver, which did not; {}", failure,
                         build);
    case cudaErrorMemoryAllocation: return failure + "; end other jobs on it, or choose another with --device cuda:N";
    default: return failure;
  }
}

}  // namespace diffdvr::cuda
