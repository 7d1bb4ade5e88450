// From arguments to a workflow and its options.
#pragma once

#include "workflows/workflows.hpp"

namespace diffdvr {

struct Invocation {
  Workflow run = nullptr;  ///< null if only the help or the version is asked for
  std::string help;        ///< or the version
  Options options;
  void (*print)(const Json& metrics) = nullptr;  ///< to standard output; null if it has nothing for there
  int threads = 0, verbosity = 0;
  bool mpi = false, takes_mpi = false;
};

/// Throws an InputError on bad usage.
Invocation parse_command_line(int argc, const char* const* argv);

}  // namespace diffdvr
