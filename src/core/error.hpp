// The two kinds of error that the library throws.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace diffdvr {

/// Bad usage or bad input. The message names the file, the key or line, what was found and what would do.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The machine failed a job that may be fine: no GPU, out of memory, disk full.
class MachineError : public std::runtime_error {
 public:
  template <class... Args>
  explicit MachineError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Runs `action`, and puts "place: " before the message of an error that it throws.
template <class Action>
decltype(auto) within(std::string_view place, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  } catch (const MachineError& error) {
    throw MachineError("{}: {}", place, error.what());
  }
}

}  // namespace diffdvr
