#include "cli/terminal.hpp"

#include <spdlog/details/os.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace diffdvr {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool on_terminal() { return spdlog::details::os::in_terminal(stderr) && environment("TERM") != "dumb"; }

std::string colored(std::string_view text, int color) {
  if (!on_terminal() || !environment("NO_COLOR").empty()) return std::string(text);
  return fmt::format("\033[1;{}m{}\033[0m", color, text);
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Terminal::Terminal()
    : logger_(std::make_shared<spdlog::logger>("diffdvr", std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern("%v");
}

void Terminal::set_verbosity(int verbosity) {
  logger_->set_level(verbosity < 0 ? spdlog::level::warn : verbosity > 0 ? spdlog::level::debug : spdlog::level::info);
}

void Terminal::write(Level level, std::string_view text) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  constexpr int red = 31, yellow = 33;
  const std::string label = level == Level::error     ? colored("error: ", red)
                            : level == Level::warning ? colored("warning: ", yellow)
                                                      : "";
  logger_->log(levels[static_cast<int>(level)], "{}{}{}", on_terminal() ? clear_line : "", label, text);
}

void Terminal::end_progress() {
  if (on_terminal() && last_shown_ > 0)
    std::fputs(clear_line.data(), stderr);  // NOLINT(bugprone-suspicious-stringview-data-usage)
  last_shown_ = 0;
}

void Terminal::show(const ProgressReport& progress) {
  const auto [units, done, total, now, status] = progress;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  if (now - last_shown_ < (on_terminal() ? 0.1 : 10) || !logger_->should_log(spdlog::level::info)) return;
  last_shown_ = now;
  const std::string text = fmt::format("{}/{} {}, {} left{}{}", done, total, units, duration_text(now / share - now),
                                       status.empty() ? "" : ", ", status);
  if (!on_terminal()) return write(Level::note, text);
  constexpr int width = 20;
  fmt::print(stderr, "{}[{:<{}}] {}", clear_line, std::string(static_cast<std::size_t>(share * width), '='), width,
             text);
}

}  // namespace diffdvr
