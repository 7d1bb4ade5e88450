// Loading MPI and the heavy readers when they are first needed.
#pragma once

#include <string_view>

namespace diffdvr {

/// An optional part, built as a shared library. It stays loaded until the process ends.
class Module {
 public:
  /// Loads libdiffdvr_`name`.so from beside the library, or from ../lib/diffdvr. Throws a MachineError that names
  /// `package`, the Debian package that it is built with, if it is missing.
  Module(std::string_view name, std::string_view package);
  /// Another project's library, from wherever the system looks for those.
  static Module of_system(const char* file);

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  Module() = default;
  void* address(const char* name) const;

  void* handle_ = nullptr;
};

}  // namespace diffdvr

/// The function of that name in a module, with the type that its header declares.
#define DIFFDVR_FUNCTION(module, name) (module).function<decltype(name)>(#name)
