// Wall-clock time since it was made.
#pragma once

#include <chrono>

namespace diffdvr {

class Stopwatch {
 public:
  double seconds() const {
    return earlier_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  /// Counts time that was spent before it started.
  void add(double seconds) { earlier_ += seconds; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double earlier_ = 0;
};

}  // namespace diffdvr
