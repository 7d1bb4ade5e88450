// A neural model's kernels on the CPU.
#pragma once

#include <memory>

#include "kernels/neural/model_kernels.hpp"

namespace diffdvr {

std::unique_ptr<ModelKernels> cpu_model_kernels(const Architecture& architecture);

}  // namespace diffdvr
