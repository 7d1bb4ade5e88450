#include "cli/failure.hpp"

#include <new>

#include "cli/log.hpp"
#include "core/error.hpp"

namespace diffdvr {

Outcome attempt(const std::function<ExitStatus()>& action, const std::function<void()>& before_logging) {
  Outcome failure{ExitStatus::machine_failed};
  try {
    return {action()};
  } catch (const Stopped& stop) {
    log_line(Level::warning, stop.what());
    return {ExitStatus::stopped, stop.what()};
  } catch (const InputError& error) {
    failure = {ExitStatus::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    failure.error = "out of memory; use smaller images, fewer voxels or fewer threads";
  } catch (const std::exception& error) {
    failure.error = error.what();
  }
  if (before_logging) before_logging();
  log_line(Level::error, failure.error);
  return failure;
}

}  // namespace diffdvr
