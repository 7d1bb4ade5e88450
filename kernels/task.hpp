// Everything that a device can be asked to run.
#pragma once

#include <variant>

#include "kernels/job.hpp"

namespace diffdvr {

using Task = std::variant<RenderJob<float>>;

}  // namespace diffdvr
