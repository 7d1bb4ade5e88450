// Everything that goes to standard error.
#pragma once

#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace diffdvr {

enum class Level : std::uint8_t { detail, note, warning, error };

/// Below 0: only warnings and errors. Above 0: details too.
void set_verbosity(int verbosity);

void log_line(Level level, std::string_view text);

template <class... Args>
void log(Level level, fmt::format_string<Args...> format, Args&&... args) {
  log_line(level, fmt::format(format, std::forward<Args>(args)...));
}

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

/// A bar with the time left on a terminal, and a plain line now and then elsewhere.
class Progress {
 public:
  Progress(std::string units, std::int64_t total) : units_(std::move(units)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Any thread may call this. `status` is shown beside the count.
  void advance(std::int64_t count = 1, std::string_view status = {});

 private:
  std::string units_;
  std::int64_t total_, done_ = 0;
  Stopwatch clock_;
  double last_shown_ = 0;
  std::mutex mutex_;
};

}  // namespace diffdvr
