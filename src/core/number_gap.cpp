#include "core/number_gap.hpp"

namespace diffdvr {
namespace {

std::optional<NumberGap> gap_at(const std::string& pattern, std::size_t start) {
  const std::size_t end = pattern.find_first_not_of("0123456789", start + 1);
  if (end == std::string::npos || pattern[end] != 'd') return std::nullopt;
  const std::string width = pattern.substr(start + 1, end - start - 1);
  // No number needs 20 digits, and "my%20data" is how a browser saves a space.
  if (width.size() > 2 || (width.size() == 2 && width[0] > '1')) return std::nullopt;
  return NumberGap{pattern.substr(0, start), pattern.substr(end + 1), width.empty() ? 0 : std::stoi(width)};
}

}  // namespace

std::optional<NumberGap> find_number_gap(const std::string& pattern) {
  for (std::size_t start = pattern.size(); start-- > 0;) {
    if (pattern[start] != '%') continue;
    if (auto gap = gap_at(pattern, start)) return gap;
  }
  return std::nullopt;
}

}  // namespace diffdvr
