#include "workflows/result.hpp"

#include <new>

#include "core/error.hpp"
#include "device/cancellation.hpp"

namespace diffdvr {

Result attempt(const std::function<Result()>& workflow) {
  try {
    return workflow();
  } catch (const Stopped& stop) {
    return {{}, ExitStatus::stopped, stop.what()};
  } catch (const InputError& error) {
    return {{}, ExitStatus::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {{}, ExitStatus::machine_failed, "out of memory; use smaller images, fewer voxels or fewer threads"};
  } catch (const std::exception& error) {
    return {{}, ExitStatus::machine_failed, error.what()};
  }
}

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace diffdvr
