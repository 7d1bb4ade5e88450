// The entry points for libFuzzer; scripts/fuzz runs it. DIFFDVR_FUZZ_TARGET names the target, and the samples go to
// the folder `corpus` in DIFFDVR_FUZZ_FOLDER. Without a target, it lists them.
#include <fmt/format.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.hpp"
#include "io/stream/file.hpp"

namespace {

using diffdvr::test::FuzzTarget;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

struct Session {
  tbb::global_control one_thread{tbb::global_control::max_allowed_parallelism, 1};
  std::filesystem::path folder = setting("DIFFDVR_FUZZ_FOLDER");
  FuzzTarget target{};

  Session() {
    const auto targets = diffdvr::test::fuzz_targets();
    const auto found = std::ranges::find(targets, setting("DIFFDVR_FUZZ_TARGET"), &FuzzTarget::name);
    if (found == targets.end()) {
      for (const FuzzTarget& each : targets) fmt::print("{}\n", each.name);
      std::exit(setting("DIFFDVR_FUZZ_TARGET").empty() ? 0 : 2);
    }
    target = *found;
    int number = 0;
    for (const std::string& sample : target.samples(folder / target.file_name))
      diffdvr::write_file(folder / "corpus" / fmt::format("sample_{}", number++), sample);
  }
};

const Session& session() {
  static const Session only;
  return only;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names them
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  session();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  session().target.accepts({reinterpret_cast<const char*>(bytes), size}, session().folder);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
