#include "cli/entry.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "cli/command_line.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "core/error.hpp"
#include "device/mpi/launcher.hpp"
#include "device/threads.hpp"
#include "io/stream/unfinished_files.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>
#endif

namespace diffdvr {
namespace {

void print(const Invocation& invocation, const Json& metrics) {
  if (invocation.print != nullptr) invocation.print(metrics);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw MachineError("cannot write to standard output");
}

Result run_workflow(const Invocation& invocation, const Context& context) {
  const int threads = invocation.threads > 0 ? invocation.threads : default_thread_count(context.communicator);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  Result result = tbb::task_arena(threads).execute([&] { return invocation.run(invocation.options, context); });
  if (context.communicator.leads() && result.status != ExitStatus::stopped) print(invocation, result.metrics);
  return result;
}

/// Ends a job that has not answered its cancellation, as one in a library's reader cannot. Every file is whole or
/// absent at all times, so this loses no more than the work in hand.
[[noreturn]] void abandon(Terminal& terminal, bool can_resume) {
  terminal.write(Level::warning, can_resume ? Stopped().what() : "stopped by a signal");
  remove_own_unfinished_files();
  std::_Exit(static_cast<int>(ExitStatus::stopped));
}

/// No error, since a launcher's processes may each have a job of their own.
void warn_of_forgotten_mpi(const Invocation& invocation, const Context& context) {
  const std::optional<std::string> sign = sign_of_other_ranks();
  if (sign && invocation.takes_mpi && !invocation.mpi && !invocation.options.shard) {
    context.log(Level::warning,
                "this is one of several processes ({}), and each does its whole job; --mpi makes them share one",
                *sign);
  }
}

void show_error(Terminal& terminal, const Result& result) {
  if (result.error.empty()) return;
  terminal.write(result.status == ExitStatus::stopped ? Level::warning : Level::error, result.error);
}

/// glibc sets 64 MiB of addresses aside for each thread's heap, and `ulimit -v` counts those.
void share_one_heap_under_a_limit() {
#ifdef __GLIBC__
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
#endif
}

ExitStatus run(const Invocation& invocation, Terminal& terminal) {
  share_one_heap_under_a_limit();
  const std::string& command = invocation.options.command;
  const bool can_resume =
      command == "render" || command == "entropy-sweep" || command == "reconstruct" || command.starts_with("optimize");
  Cancellation cancellation;
  // A stop is answered within 2 s, and the system needs some of that to take a large process down.
  const SignalWatcher watcher(cancellation, std::chrono::milliseconds(can_resume ? 1200 : 0),
                              [&] { abandon(terminal, can_resume); });

  const Context context{.monitor = terminal,
                        .cancellation = cancellation,
                        .communicator = invocation.mpi ? Communicator::of_mpi() : Communicator(),
                        .announce = [&](const Json& metrics) { print(invocation, metrics); }};
  const Communicator& ranks = context.communicator;
  warn_of_forgotten_mpi(invocation, context);
  terminal.set_verbosity(ranks.leads() ? invocation.verbosity : -1);
  const Result result = attempt([&] { return run_workflow(invocation, context); });
  const bool has_failed = !result.error.empty() && result.status != ExitStatus::stopped;
  // Bad input fails every rank alike. The others wait, so that the first says it once and ends them.
  if (has_failed && !ranks.leads()) std::this_thread::sleep_for(std::chrono::seconds(2));
  show_error(terminal, result);
  if (has_failed) ranks.abort(static_cast<int>(result.status));
  ranks.finish();
  return result.status;
}

}  // namespace

int run_program(int argc, const char* const* argv) {
  survive_file_size_limit();
  Terminal terminal;
  const Result result = attempt([&] {
    const Invocation invocation = parse_command_line(argc, argv);
    if (invocation.run != nullptr) return Result{.status = run(invocation, terminal)};
    fmt::print("{}\n", invocation.help);
    return Result();
  });
  show_error(terminal, result);
  return static_cast<int>(result.status);
}

}  // namespace diffdvr
