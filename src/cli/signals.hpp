// Answers the signals with which a scheduler or a user stops a process. Only an executable uses this: a library leaves
// signals to its host, which cancels it directly.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>

#include "device/cancellation.hpp"

namespace diffdvr {

/// While it lives, SIGTERM, SIGINT and SIGUSR1 request the cancellation. After a third of `patience` it interrupts the
/// job, and after all of it calls `abandon`, which must end the process. That waits while the job is saving; SIGINT
/// then ends the process at once.
///
/// Make it before any other thread, as threads inherit the mask that leaves these signals to this one.
class SignalWatcher {
 public:
  SignalWatcher(Cancellation& cancellation, std::chrono::milliseconds patience, std::function<void()> abandon);
  SignalWatcher(const SignalWatcher&) = delete;
  SignalWatcher& operator=(const SignalWatcher&) = delete;
  ~SignalWatcher();

 private:
  void watch();
  bool job_ends_within(std::chrono::milliseconds time) const;

  Cancellation& cancellation_;
  std::chrono::milliseconds patience_;
  std::function<void()> abandon_;
  std::promise<void> end_;
  std::future<void> ended_ = end_.get_future();
  std::thread thread_;
};

/// Makes a write past the limit of `ulimit -f` an error, in place of a signal that kills.
void survive_file_size_limit();

}  // namespace diffdvr
