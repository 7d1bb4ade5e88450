// What every call of the C interface goes through: errors become a status and a message, and `fork` stays safe.
#pragma once

#include <functional>

#include "diffdvr.h"
#include "workflows/result.hpp"

namespace diffdvr::capi {

diffdvr_status guarded(const std::function<void()>& call);
diffdvr_status guarded_command(const std::function<Result()>& call);

/// How many forks lie between this process and the one that loaded the library.
int fork_depth();

}  // namespace diffdvr::capi
