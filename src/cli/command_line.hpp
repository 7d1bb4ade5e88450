#pragma once

#include <optional>

#include "cli/options.hpp"

namespace diffdvr {

struct Invocation {
  ExitStatus (*run)(const Options&) = nullptr;
  Options options;
  bool takes_mpi = false;
};

/// Returns nothing after printing the help or the version. Throws an InputError on bad usage.
std::optional<Invocation> parse_command_line(int argc, const char* const* argv);

}  // namespace diffdvr
