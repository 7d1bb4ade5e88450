// The place for a number in a file's name.
#pragma once

#include <optional>
#include <string>

namespace diffdvr {

/// A name around its last "%04d" or "%d".
struct NumberGap {
  std::string before, after;
  int digits = 0;  ///< the least that a number is written with
};

std::optional<NumberGap> find_number_gap(const std::string& pattern);

}  // namespace diffdvr
