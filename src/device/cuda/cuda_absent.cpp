// What stands in for the GPU in a build without CUDA.
#include "core/error.hpp"
#include "device/devices.hpp"

namespace diffdvr {

CudaSurvey survey_cuda() { return {.problem = "this build has no CUDA; install the CUDA toolkit and build again"}; }

std::unique_ptr<Device> open_gpu(int /*index*/) { throw MachineError("{}", survey_cuda().problem); }

std::string nccl_version() { throw MachineError("this build has no CUDA"); }

}  // namespace diffdvr
