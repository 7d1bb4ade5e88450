#include "cli/signals.hpp"

#include <csignal>

#ifdef _WIN32
#include <semaphore>
#else
#include <pthread.h>
#endif

namespace diffdvr {
namespace {

using namespace std::chrono_literals;

#ifdef _WIN32

std::counting_semaphore<> arrivals(0);  // Windows has no sigwait, and a handler can reach nothing but a global

void reserve_stop_signals() {
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { arrivals.release(); });
}

void wait_for_stop_signal() { arrivals.acquire(); }
void wake(std::thread& /*waiting*/) { arrivals.release(); }
void let_sigint_kill() { std::signal(SIGINT, SIG_DFL); }

#else

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

sigset_t stop_signals() { return set_of({SIGTERM, SIGINT, SIGUSR1}); }

void reserve_stop_signals() {
  const sigset_t set = stop_signals();
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  // A shell starts background jobs with SIGINT ignored, and some systems drop such a signal even while it is blocked.
  std::signal(SIGINT, SIG_DFL);
}

void wait_for_stop_signal() {
  const sigset_t set = stop_signals();
  int signal = 0;
  sigwait(&set, &signal);
}

void wake(std::thread& waiting) { pthread_kill(waiting.native_handle(), SIGUSR1); }

void let_sigint_kill() {
  std::signal(SIGINT, SIG_IGN);  // drops one that is pending: `timeout` and launchers send theirs twice
  std::signal(SIGINT, SIG_DFL);
  const sigset_t set = set_of({SIGINT});
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

#endif

}  // namespace

SignalWatcher::SignalWatcher(Cancellation& cancellation, std::chrono::milliseconds patience,
                             std::function<void()> abandon)
    : cancellation_(cancellation), patience_(patience), abandon_(std::move(abandon)) {
  reserve_stop_signals();
  thread_ = std::thread([this] { watch(); });
}

SignalWatcher::~SignalWatcher() {
  end_.set_value();
  wake(thread_);
  thread_.join();
}

bool SignalWatcher::job_ends_within(std::chrono::milliseconds time) const {
  return ended_.wait_for(time) == std::future_status::ready;
}

void SignalWatcher::watch() {
  wait_for_stop_signal();
  if (job_ends_within(0ms)) return;
  cancellation_.request();
  if (job_ends_within(patience_ / 3)) return;
  cancellation_.interrupt();
  if (job_ends_within(patience_ - patience_ / 3)) return;
  if (cancellation_.is_saving()) {
    let_sigint_kill();
    while (cancellation_.is_saving()) std::this_thread::sleep_for(20ms);
    if (job_ends_within(patience_ / 3)) return;
  }
  abandon_();
}

void survive_file_size_limit() {
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

}  // namespace diffdvr
