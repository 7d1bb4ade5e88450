// What the C interface's scenes and models share: calls take turns, under the caller's callback, and not across a fork.
#pragma once

#include <mutex>

#include "capi/calls.hpp"
#include "workflows/library/call_plan.hpp"

namespace diffdvr::capi {

class Handle {
 public:
  Handle(int threads, bool is_on_gpu) : threads_(threads), is_on_gpu_(is_on_gpu) {}

  /// A GPU's context does not survive a fork.
  bool is_lost() const { return is_on_gpu_ && fork_depth_ != fork_depth(); }

  /// Work that only queues launches is over too soon to be worth a thread.
  void use(const diffdvr_call* given, bool only_queues, const std::function<void(const Call&)>& work);

 private:
  int threads_;
  bool is_on_gpu_;
  int fork_depth_ = fork_depth();
  std::mutex mutex_;
};

/// 0 stands for all that the process may use.
int thread_count(int given);

}  // namespace diffdvr::capi
