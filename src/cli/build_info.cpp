#include "cli/build_info.hpp"

namespace diffdvr {

const char* version() { return DIFFDVR_VERSION; }
const char* compiler() { return DIFFDVR_COMPILER; }
const char* cuda_architectures() { return DIFFDVR_ARCHITECTURES; }
const char* libraries() { return DIFFDVR_LIBRARIES; }

}  // namespace diffdvr
