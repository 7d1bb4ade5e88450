#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <cstdio>

#include "cli/command_line.hpp"
#include "cli/failure.hpp"
#include "cli/log.hpp"
#include "core/error.hpp"

namespace diffdvr {
namespace {

ExitStatus run(const Invocation& invocation) {
  const Options& options = invocation.options;
  set_verbosity(options.verbosity);
  const int threads = options.threads > 0 ? options.threads : tbb::info::default_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const ExitStatus status = tbb::task_arena(threads).execute([&] { return invocation.run(options); });
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw MachineError("cannot write to standard output");
  return status;
}

}  // namespace
}  // namespace diffdvr

int main(int argc, char** argv) {
  diffdvr::set_verbosity(0);
  const diffdvr::Outcome outcome = diffdvr::attempt([&] {
    const auto invocation = diffdvr::parse_command_line(argc, argv);
    return invocation ? diffdvr::run(*invocation) : diffdvr::ExitStatus::done;
  });
  return static_cast<int>(outcome.status);
}
