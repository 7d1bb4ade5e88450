#include "core/module.hpp"

#include <array>
#include <filesystem>
#include <string>
#include <system_error>

#include "core/error.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// The library or executable that this code lies in.
fs::path own_file() {
#ifdef _WIN32
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     reinterpret_cast<LPCWSTR>(&own_file), &library);
  std::array<wchar_t, 32768> path{};
  GetModuleFileNameW(library, path.data(), static_cast<DWORD>(path.size()));
  return path.data();
#else
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(&own_file), &found);
  return fs::weakly_canonical(found.dli_fname);
#endif
}

#ifdef _WIN32
constexpr const char* ending = ".dll";
void* open_library(const fs::path& path, bool /*is_global*/) { return LoadLibraryW(path.c_str()); }
std::string open_error() { return std::system_category().message(static_cast<int>(GetLastError())); }
void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}
#else
constexpr const char* ending = ".so";  // CMake gives a module this ending on macOS too
void* open_library(const fs::path& path, bool is_global) {
  return dlopen(path.c_str(), RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
}
std::string open_error() { return dlerror(); }
void* find_symbol(void* library, const char* name) { return dlsym(library, name); }
#endif

}  // namespace

Module::Module(std::string_view name, std::string_view package) {
  const fs::path folder = own_file().parent_path();
  const std::string file = fmt::format("libdiffdvr_{}{}", name, ending);
  for (const auto& path : {folder / file, folder.parent_path() / "lib/diffdvr" / file}) {
    if (!fs::exists(path)) continue;
    // Open MPI's own plug-ins need its symbols. A reader's stay apart from the host's own HDF5 or ITK.
    handle_ = open_library(path, name == "mpi");
    if (handle_ != nullptr) return;
    throw MachineError("cannot load {}: {}; install or load that library (Debian package {})", file, open_error(),
                       package);
  }
  throw MachineError("this build lacks its {} module; install the Debian package {}, or its like, and build again",
                     name, package);
}

Module Module::of_system(const char* file) {
  Module library;
  library.handle_ = open_library(file, false);
  if (library.handle_ == nullptr) throw MachineError("{}", open_error());
  return library;
}

void* Module::address(const char* name) const {
  void* found = find_symbol(handle_, name);
  if (found == nullptr) throw MachineError("a module lacks {}, so it is from another version; build again", name);
  return found;
}

}  // namespace diffdvr
