#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/session.hpp"

namespace diffdvr {

ExitStatus run_schema(const Options& /*options*/) {
  fmt::print("{}", json_text(scene_schema()));
  return ExitStatus::done;
}

}  // namespace diffdvr
