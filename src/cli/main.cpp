#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "cli/command_line.hpp"
#include "cli/failure.hpp"
#include "cli/log.hpp"
#include "cluster/launcher.hpp"
#include "cluster/signals.hpp"
#include "cluster/threads.hpp"
#include "core/error.hpp"
#include "io/stream/unfinished_files.hpp"

namespace diffdvr {
namespace {

ExitStatus run_command(const Invocation& invocation) {
  const Options& options = invocation.options;
  const int threads = options.threads > 0 ? options.threads : default_thread_count(options.team);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const ExitStatus status = tbb::task_arena(threads).execute([&] { return invocation.run(options); });
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw MachineError("cannot write to standard output");
  return status;
}

/// No error, since a launcher's processes may each have a job of their own.
void warn_of_forgotten_mpi(const Invocation& invocation) {
  const std::optional<std::string> sign = sign_of_other_ranks();
  if (sign && invocation.takes_mpi && !invocation.options.mpi && !invocation.options.shard) {
    log(Level::warning,
        "this is one of several processes ({}), and each does its whole job; --mpi makes them share one", *sign);
  }
}

/// Ends a job that has not answered its cancellation, as one in a library's reader cannot. Every file is whole or
/// absent at all times, so this loses no more than the work in hand.
[[noreturn]] void abandon(bool can_resume) {
  log_line(Level::warning, can_resume ? Stopped().what() : "stopped by a signal");
  remove_own_unfinished_files();
  std::_Exit(static_cast<int>(ExitStatus::stopped));
}

ExitStatus run(Invocation invocation) {
  const std::string& command = invocation.options.command;
  const bool can_resume = command == "render" || command == "entropy-sweep" || command.starts_with("optimize-");
  Cancellation cancellation;
  invocation.options.cancellation = &cancellation;
  // A stop is answered within 2 s, and the system needs some of that to take a large process down.
  const SignalWatcher watcher(cancellation, std::chrono::milliseconds(can_resume ? 1200 : 0),
                              [can_resume] { abandon(can_resume); });

  warn_of_forgotten_mpi(invocation);
  Team& team = invocation.options.team;
  if (invocation.options.mpi) team = Team::of_mpi();
  set_verbosity(team.leads() ? invocation.options.verbosity : -1);
  // Bad input fails every rank alike. The others wait, so that the first says it once and ends them.
  const auto let_leader_speak = [&] { std::this_thread::sleep_for(std::chrono::seconds(team.leads() ? 0 : 2)); };
  const Outcome outcome = attempt([&] { return run_command(invocation); }, let_leader_speak);
  if (!outcome.error.empty() && outcome.status != ExitStatus::stopped) team.abort(static_cast<int>(outcome.status));
  team.finish();
  return outcome.status;
}

}  // namespace
}  // namespace diffdvr

int main(int argc, char** argv) {
  diffdvr::survive_file_size_limit();
  diffdvr::set_verbosity(0);
  const diffdvr::Outcome outcome = diffdvr::attempt([&] {
    const auto invocation = diffdvr::parse_command_line(argc, argv);
    return invocation ? diffdvr::run(*invocation) : diffdvr::ExitStatus::done;
  });
  return static_cast<int>(outcome.status);
}
