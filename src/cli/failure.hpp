#pragma once

#include <functional>
#include <string>

#include "cli/options.hpp"

namespace diffdvr {

struct Outcome {
  ExitStatus status;
  std::string error;  ///< empty unless one was thrown
};

/// Runs `action`. An error that it throws is logged, and turned into an exit status.
Outcome attempt(const std::function<ExitStatus()>& action, const std::function<void()>& before_logging = nullptr);

}  // namespace diffdvr
