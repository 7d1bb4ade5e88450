#include "workflows/build_info.hpp"

#ifndef _WIN32
#include <sys/utsname.h>
#endif

namespace diffdvr {

const char* version() { return DIFFDVR_VERSION; }
const char* compiler() { return DIFFDVR_COMPILER; }
const char* cuda_architectures() { return DIFFDVR_ARCHITECTURES; }
const char* libraries() { return DIFFDVR_LIBRARIES; }

std::string operating_system() {
#ifdef _WIN32
  return "Windows";
#else
  utsname names{};
  uname(&names);
  return std::string(names.sysname) + " " + names.release + " " + names.machine;
#endif
}

}  // namespace diffdvr
