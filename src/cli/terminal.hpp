// Everything that goes to standard error: messages, and a bar with the time left.
#pragma once

#include <memory>

#include "workflows/context.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog names it
}

namespace diffdvr {

class Terminal final : public Monitor {
 public:
  Terminal();

  /// Below 0: only warnings and errors. Above 0: details too.
  void set_verbosity(int verbosity);

  void write(Level level, std::string_view text) override;
  /// Where standard error is no terminal, it writes a plain line now and then.
  void show(const ProgressReport& progress) override;
  void end_progress() override;

 private:
  std::shared_ptr<spdlog::logger> logger_;
  double last_shown_ = 0;
};

}  // namespace diffdvr
