// The flags whose words mean something only once the whole command line is known.
#pragma once

#include "cli/command_line.hpp"

namespace diffdvr {

struct FlagWords {
  bool json = false;
  std::string device = "auto", mode = "adjoint", array, frame, channel;
  std::optional<std::string> memory;
  std::vector<std::string> formats, unknowns;

  /// Throws an InputError on a bad one.
  void apply_to(Invocation& invocation) const;
};

}  // namespace diffdvr
