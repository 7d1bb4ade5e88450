// The C interface's functions that run a whole command.
#include "capi/arguments.hpp"
#include "capi/calls.hpp"
#include "capi/watching.hpp"
#include "cli/command_line.hpp"
#include "cli/entry.hpp"

namespace diffdvr::capi {
namespace {

Invocation invocation_of(const std::vector<std::string>& words, const char* json) {
  std::vector<const char*> arguments{"diffdvr"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  Invocation invocation = parse_command_line(static_cast<int>(arguments.size()), arguments.data());
  if (invocation.run == nullptr) throw InputError("--help and --version are for the executable; this runs a command");
  if (invocation.mpi) throw InputError("--mpi is for the executable; within a program, give each rank a --shard");
  if (json == nullptr) return invocation;
  Options& options = invocation.options;
  const bool has_one_scene = options.inputs.size() == (options.command == "convert" ? 2 : 1);
  if (!has_one_scene || options.command == "init" || options.command == "serve")
    throw InputError("{}: a scene without a file must be the one scene that a command takes", options.command);
  options.scene_text = json;
  return invocation;
}

char* owned_copy(const std::string& text) {
  auto copy = std::make_unique<char[]>(text.size() + 1);
  std::ranges::copy(text, copy.get());
  return copy.release();
}

Result run(const Invocation& invocation, const Watcher& watcher) {
  Result result;
  watcher.run([&](const Context& context) { result = invocation.run(invocation.options, context); });
  if (result.status > ExitStatus::differs && result.error.empty())
    result.error = invocation.options.command + ": a part of the job failed";
  return result;
}

}  // namespace
}  // namespace diffdvr::capi

diffdvr_status diffdvr_run(const char* const* words, size_t word_count, const char* json, diffdvr_callback callback,
                           void* user, char** metrics) {
  namespace capi = diffdvr::capi;
  if (metrics != nullptr) *metrics = nullptr;
  return capi::guarded_command([&] {
    const diffdvr::Invocation invocation = capi::invocation_of(capi::texts_of(words, word_count, "words"), json);
    diffdvr::Result result =
        capi::run(invocation, {callback, user, invocation.threads, std::chrono::milliseconds(400)});
    if (metrics != nullptr && !result.metrics.is_null())
      *metrics = capi::owned_copy(diffdvr::json_text(result.metrics));
    return result;
  });
}

void diffdvr_free_text(char* text) { std::default_delete<char[]>()(text); }

int diffdvr_main(int argc, const char* const* argv) { return diffdvr::run_program(argc, argv); }
