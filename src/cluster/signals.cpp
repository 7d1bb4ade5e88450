#include "cluster/signals.hpp"

#include <atomic>
#include <csignal>

namespace diffdvr {
namespace {

std::atomic<bool> stop_flag = false;  // a signal handler can reach nothing but a global

void request_stop(int signal) {
  stop_flag = true;
  if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
}

}  // namespace

void catch_stop_signals() {
  std::signal(SIGTERM, request_stop);
  std::signal(SIGINT, request_stop);
#ifdef SIGUSR1
  std::signal(SIGUSR1, request_stop);
#endif
}

bool stop_requested() { return stop_flag; }

}  // namespace diffdvr
