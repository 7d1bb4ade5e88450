// What a workflow's caller lends it: a place for its messages and progress, a way to cancel it, and its ranks.
#pragma once

#include <fmt/format.h>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "core/stopwatch.hpp"
#include "device/cancellation.hpp"
#include "io/json/json_text.hpp"

namespace diffdvr {

enum class Level : std::uint8_t { detail, note, warning, error };

struct ProgressReport {
  std::string_view units;  ///< "images", say
  std::int64_t done, total;
  double seconds;  ///< since this count began
  std::string_view status;
};

/// Any thread may call it, but only one at a time reports progress.
class Monitor {
 public:
  virtual ~Monitor() = default;

  virtual void write(Level level, std::string_view text) = 0;
  virtual void show(const ProgressReport& progress) = 0;
  /// That count is over, whether or not it reached its total.
  virtual void end_progress() {}
};

class Observer;

struct Context {
  Monitor& monitor;
  Cancellation& cancellation;
  Communicator communicator;
  Observer* observer = nullptr;  ///< of an optimization
  /// Takes the metrics of a command that has them before it ends, as a server has its link. It may be empty.
  std::function<void(const Json&)> announce;

  template <class... Args>
  void log(Level level, fmt::format_string<Args...> format, Args&&... args) const {
    monitor.write(level, fmt::format(format, std::forward<Args>(args)...));
  }

  /// Each after the name of the file that it is about.
  void warn(std::string_view file, std::span<const std::string> warnings) const {
    for (const std::string& warning : warnings) log(Level::warning, "{}: {}", file, warning);
  }
};

/// Counts work for a monitor.
class Progress {
 public:
  Progress(const Context& context, std::string units, std::int64_t total)
      : monitor_(context.monitor), units_(std::move(units)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { monitor_.end_progress(); }

  /// Any thread may call this. `status` is shown beside the count.
  void advance(std::int64_t count = 1, std::string_view status = {}) {
    const std::scoped_lock lock(mutex_);
    done_ += count;
    monitor_.show({units_, done_, total_, clock_.seconds(), status});
  }

 private:
  Monitor& monitor_;
  std::string units_;
  std::int64_t total_, done_ = 0;
  Stopwatch clock_;
  std::mutex mutex_;
};

}  // namespace diffdvr
