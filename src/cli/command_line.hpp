// From arguments to a workflow and its options.
#pragma once

#include <optional>

#include "workflows/workflows.hpp"

namespace diffdvr {

struct Invocation {
  Workflow run = nullptr;
  Options options;
  void (*print)(const Json& metrics) = nullptr;  ///< to standard output; null if it has nothing for there
  int threads = 0, verbosity = 0;
  bool mpi = false, takes_mpi = false;
};

/// Returns nothing after printing the help or the version. Throws an InputError on bad usage.
std::optional<Invocation> parse_command_line(int argc, const char* const* argv);

}  // namespace diffdvr
