// Stopping in good order when a scheduler or a user asks.
#pragma once

#include <exception>

namespace diffdvr {

/// From now on SIGTERM, SIGINT and SIGUSR1 only set a flag. A second SIGINT ends the process at once.
void catch_stop_signals();

bool stop_requested();

/// Thrown once what has been done is saved.
class Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "stopped by a signal; the same command with --resume goes on"; }
};

}  // namespace diffdvr
