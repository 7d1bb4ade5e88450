#include "core/module.hpp"

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

#include "core/error.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

fs::path executable() {
#ifdef _WIN32
  std::array<wchar_t, 32768> path{};
  GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size()));
  return path.data();
#elif defined(__APPLE__)
  std::array<char, 4096> path{};
  std::uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return fs::canonical(path.data());
#else
  return fs::read_symlink("/proc/self/exe");
#endif
}

#ifdef _WIN32
constexpr const char* ending = ".dll";
void* open_library(const fs::path& path) { return LoadLibraryW(path.c_str()); }
std::string open_error() { return std::system_category().message(static_cast<int>(GetLastError())); }
void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}
#else
constexpr const char* ending = ".so";  // CMake gives a module this ending on macOS too
/// Open MPI's own plug-ins need its symbols to be global.
void* open_library(const fs::path& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL); }
std::string open_error() { return dlerror(); }
void* find_symbol(void* library, const char* name) { return dlsym(library, name); }
#endif

}  // namespace

Module::Module(std::string_view name, std::string_view package) {
  const fs::path folder = executable().parent_path();
  const std::string file = fmt::format("libdiffdvr_{}{}", name, ending);
  for (const auto& path : {folder / file, folder.parent_path() / "lib/diffdvr" / file}) {
    if (!fs::exists(path)) continue;
    handle_ = open_library(path);
    if (handle_ != nullptr) return;
    throw MachineError("cannot load {}: {}; install or load that library (Debian package {})", file, open_error(),
                       package);
  }
  throw MachineError("this build lacks its {} module; install the Debian package {}, or its like, and build again",
                     name, package);
}

void* Module::address(const char* name) const {
  void* found = find_symbol(handle_, name);
  if (found == nullptr) throw MachineError("a module lacks {}, so it is from another version; build again", name);
  return found;
}

}  // namespace diffdvr
