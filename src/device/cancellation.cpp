#include "device/cancellation.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

namespace diffdvr {

/// oneTBB cancels every loop that was started from a task of a cancelled context.
struct Cancellation::Loops {
  tbb::task_group_context context{tbb::task_group_context::isolated};
};

Cancellation::Cancellation() : loops_(std::make_unique<Loops>()) {}

Cancellation::~Cancellation() = default;

void Cancellation::interrupt() {
  requested_ = true;
  interrupted_ = true;
  loops_->context.cancel_group_execution();
}

void Cancellation::run_interruptibly(const std::function<void()>& work) {
  std::exception_ptr error;
  const auto task = [&](int /*index*/) {
    try {
      work();
    } catch (...) {
      error = std::current_exception();  // one that left the task would cancel the context for good
    }
  };
  tbb::parallel_for(0, 1, task, loops_->context);
  if (error) std::rethrow_exception(error);
}

void Cancellation::stop_together(const Communicator& communicator) const {
  if (communicator.sum(is_requested() ? 1 : 0) > 0) throw Stopped();
}

}  // namespace diffdvr
