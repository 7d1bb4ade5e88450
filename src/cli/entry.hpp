// The executable's work: it parses the command line, calls a workflow, and shows the result. It lies in the library, so
// that an installation holds the kernels once.
#pragma once

namespace diffdvr {

/// Returns the exit status.
int run_program(int argc, const char* const* argv);

}  // namespace diffdvr
