#include "core/number_gap.hpp"

namespace diffdvr {

std::optional<NumberGap> find_number_gap(const std::string& pattern) {
  const std::size_t start = pattern.rfind('%');
  const std::size_t end = start == std::string::npos ? start : pattern.find_first_not_of("0123456789", start + 1);
  if (end == std::string::npos || pattern[end] != 'd' || end - start > 3) return std::nullopt;
  return NumberGap{pattern.substr(0, start), pattern.substr(end + 1),
                   end == start + 1 ? 0 : std::stoi(pattern.substr(start + 1))};
}

}  // namespace diffdvr
