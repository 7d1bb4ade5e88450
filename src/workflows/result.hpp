// What a workflow gives back.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "io/json/json_text.hpp"

namespace diffdvr {

/// Part of the interface: scripts rely on these numbers.
enum class ExitStatus : std::uint8_t { done = 0, differs = 1, bad_input = 2, machine_failed = 3, stopped = 75 };

struct Result {
  Json metrics;  ///< null if it did not get that far
  ExitStatus status = ExitStatus::done;
  std::string error;  ///< for the caller to show
};

/// Runs `workflow`, and turns an error that it throws into a result.
Result attempt(const std::function<Result()>& workflow);

/// Indented, with a line end. Bytes that are not UTF-8, as a file's name may hold, are replaced.
std::string json_text(const Json& json);

}  // namespace diffdvr
