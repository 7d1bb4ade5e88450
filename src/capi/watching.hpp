// Runs work on a thread of its own, while the caller's thread serves the callback. So a callback always runs where the
// call was made, and can stop work that is in the middle of a launch.
#pragma once

#include <chrono>
#include <functional>

#include "diffdvr.h"
#include "workflows/context.hpp"

namespace diffdvr::capi {

struct Watcher {
  diffdvr_callback callback = nullptr;
  void* user = nullptr;
  int threads = 0;                       ///< 0 for all that the process may use
  std::chrono::milliseconds patience{};  ///< after a stop, for the work to end the step in hand

  /// Throws what `work` throws.
  void run(const std::function<void(const Context&)>& work) const;
};

}  // namespace diffdvr::capi
