#include "capi/calls.hpp"

#include <tbb/global_control.h>

#include <mutex>
#include <optional>

#include "core/error.hpp"
#include "core/pinned.hpp"
#include "workflows/build_info.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace diffdvr::capi {
namespace {

std::string& last_message() {
  thread_local std::string message;
  return message;
}

/// oneTBB's threads, which belong to the whole process. A fork copies none of them, but does copy the locks that they
/// hold. So they are ended before a fork, and start again on either side when next needed. Where they cannot be ended,
/// the child is refused.
class Workers : Pinned {
 public:
  /// It is never destroyed, as other threads may be in a call while the process ends.
  static Workers& of_process() {
    static auto* const workers = new Workers();
    return *workers;
  }

  void begin_call() {
    const std::scoped_lock lock(mutex_);
    if (are_lost_) {
      throw MachineError(
          R"(this process was forked while another thread was using diffdvr, so it cannot; start it with "spawn" or )"
          R"("forkserver", as in DataLoader(..., multiprocessing_context="spawn"))");
    }
    if (!scheduler_) scheduler_ = tbb::task_scheduler_handle(tbb::attach());  // keeps the threads between calls
    may_exist_ = true;
    ++calls_;
  }

  void end_call() {
    const std::scoped_lock lock(mutex_);
    --calls_;
  }

  int fork_depth() const { return fork_depth_; }

 private:
  Workers() {
#ifndef _WIN32
    pthread_atfork([] { of_process().before_fork(); }, [] { of_process().mutex_.unlock(); },
                   [] { of_process().in_child(); });
#endif
  }

  void before_fork() {
    mutex_.lock();
    if (!may_exist_ || are_lost_ || calls_ > 0) return;
    if (!scheduler_) scheduler_ = tbb::task_scheduler_handle(tbb::attach());
    may_exist_ = !tbb::finalize(scheduler_, std::nothrow);
  }

  void in_child() {
    are_lost_ = may_exist_;
    ++fork_depth_;
    mutex_.unlock();
  }

  std::mutex mutex_;
  tbb::task_scheduler_handle scheduler_;
  int calls_ = 0, fork_depth_ = 0;
  bool may_exist_ = false, are_lost_ = false;
};

struct CallInHand : Pinned {
  CallInHand() { Workers::of_process().begin_call(); }
  ~CallInHand() { Workers::of_process().end_call(); }
};

}  // namespace

diffdvr_status guarded_command(const std::function<Result()>& call) {
  const Result result = attempt([&] {
    const CallInHand in_hand;
    return call();
  });
  last_message() = result.status == ExitStatus::stopped ? "stopped by the callback" : result.error;
  return static_cast<diffdvr_status>(result.status);
}

diffdvr_status guarded(const std::function<void()>& call) {
  return guarded_command([&] {
    call();
    return Result();
  });
}

int fork_depth() { return Workers::of_process().fork_depth(); }

}  // namespace diffdvr::capi

const char* diffdvr_message() { return diffdvr::capi::last_message().c_str(); }

const char* diffdvr_version() { return diffdvr::version(); }
