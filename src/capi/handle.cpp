#include "capi/handle.hpp"

#include "capi/arguments.hpp"
#include "capi/watching.hpp"
#include "device/threads.hpp"

namespace diffdvr::capi {

void Handle::use(const diffdvr_call* given, bool only_queues, const std::function<void(const Call&)>& work) {
  if (is_lost()) {
    throw MachineError(
        R"(it lies on a GPU, which a forked process cannot use; start the process with "spawn" or "forkserver", or )"
        R"(open it there with the device "cpu")");
  }
  const diffdvr_call asked = whole_call(given);
  Call call = call_of(asked);
  const auto in_turn = [&] {
    const std::scoped_lock lock(mutex_);
    work(call);
  };
  if (only_queues && !call.waits) return in_turn();
  Watcher{asked.callback, asked.user, threads_}.run([&](const Context& context) {
    call.cancellation = &context.cancellation;
    in_turn();
  });
}

int thread_count(int given) {
  if (given < 0) throw InputError("threads: found {}; expected 1 or more, or 0 for all", given);
  return given > 0 ? given : default_thread_count({});
}

}  // namespace diffdvr::capi
