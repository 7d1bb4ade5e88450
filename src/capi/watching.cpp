#include "capi/watching.hpp"

#include <tbb/task_arena.h>

#include <condition_variable>
#include <optional>
#include <thread>

#include "device/threads.hpp"

namespace diffdvr::capi {
namespace {

using Clock = std::chrono::steady_clock;

/// Hands each event to the watching thread, and waits until that has passed it on.
class Relay final : public Monitor {
 public:
  Relay(const Watcher& watcher, Cancellation& cancellation) : watcher_(watcher), cancellation_(cancellation) {}

  void write(Level level, std::string_view text) override {
    const std::string message(text);
    post({.kind = DIFFDVR_EVENT_DETAIL + static_cast<int>(level), .text = message.c_str(), .units = ""});
  }

  void show(const ProgressReport& progress) override {
    const std::string status(progress.status), units(progress.units);
    post({DIFFDVR_EVENT_PROGRESS, status.c_str(), units.c_str(), progress.done, progress.total, progress.seconds});
  }

  void end() {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    changed_.notify_all();
  }

  /// Returns once the work has ended.
  void serve() {
    constexpr std::chrono::milliseconds tick(100);
    std::unique_lock lock(mutex_);
    while (!has_ended_) {
      if (changed_.wait_for(lock, tick, [&] { return has_ended_ || event_; }) && !event_) return;
      tell(event_.value_or(diffdvr_event{.kind = DIFFDVR_EVENT_TICK, .text = "", .units = ""}));
      event_.reset();
      changed_.notify_all();
    }
  }

 private:
  void post(const diffdvr_event& event) {
    if (watcher_.callback == nullptr) return;
    const std::scoped_lock turn(posting_);
    std::unique_lock lock(mutex_);
    event_ = event;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !event_; });
  }

  void tell(const diffdvr_event& event) {
    if (watcher_.callback != nullptr && watcher_.callback(&event, watcher_.user) != 0 && !deadline_) {
      cancellation_.request();
      deadline_ = Clock::now() + watcher_.patience;
    }
    if (deadline_ && Clock::now() >= *deadline_) cancellation_.interrupt();
  }

  const Watcher& watcher_;
  Cancellation& cancellation_;
  std::mutex posting_, mutex_;
  std::condition_variable changed_;
  std::optional<diffdvr_event> event_;
  std::optional<Clock::time_point> deadline_;
  bool has_ended_ = false;
};

}  // namespace

void Watcher::run(const std::function<void(const Context&)>& work) const {
  Cancellation cancellation;
  Relay relay(*this, cancellation);
  std::exception_ptr error;
  std::thread worker([&] {
    try {
      tbb::task_arena(threads > 0 ? threads : default_thread_count({})).execute([&] { work({relay, cancellation}); });
    } catch (...) {
      error = std::current_exception();
    }
    relay.end();
  });
  relay.serve();
  worker.join();
  if (error) std::rethrow_exception(error);
}

}  // namespace diffdvr::capi
