#include "core/module.hpp"

#include <filesystem>

#include "core/error.hpp"

#ifdef __linux__
#include <dlfcn.h>
#endif

namespace diffdvr {

#ifdef __linux__
Module::Module(std::string_view name, std::string_view package) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string file = fmt::format("libdiffdvr_{}.so", name);
  for (const auto& path : {folder / file, folder.parent_path() / "lib/diffdvr" / file}) {
    if (!std::filesystem::exists(path)) continue;
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);  // Open MPI's own plug-ins need its symbols
    if (handle_ != nullptr) return;
    throw MachineError("cannot load {}: {}; install or load that library (Debian package {})", file, dlerror(),
                       package);
  }
  throw MachineError("this build lacks its {} module; install the Debian package {}, or its like, and build again",
                     name, package);
}

void* Module::address(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) throw MachineError("a module lacks {}, so it is from another version; build again", name);
  return found;
}
#else
Module::Module(std::string_view name, std::string_view /*package*/) {
  throw MachineError("the {} module is only available on Linux", name);
}

void* Module::address(const char* /*name*/) const { return handle_; }
#endif

}  // namespace diffdvr
