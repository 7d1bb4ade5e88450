// Numbers and keys as text headers give them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.hpp"

namespace diffdvr {

inline constexpr std::string_view white_space = " \t\r\n";

std::string_view trimmed(std::string_view text);

/// Exactly `count` finite numbers, apart by spaces or by ", ". An error names `key`.
std::vector<double> parse_numbers(std::string_view key, std::string_view text, std::size_t count);
/// The same for whole numbers.
std::vector<std::int64_t> parse_integers(std::string_view key, std::string_view text, std::size_t count);

/// Lines of a key and a value. Keys may be in any letter case; of a repeated one, the last counts.
class HeaderLines {
 public:
  /// A key ends at the first of `separators`. Lines without one, and those that start with #, are left out.
  HeaderLines(std::string_view text, std::string_view separators);

  bool has(std::string_view key) const { return find(key) != nullptr; }
  std::string text(std::string_view key, std::string_view fallback = {}) const;
  double number(std::string_view key, double fallback) const;
  /// Throws if it is below `least`, which is also what an absent one counts as.
  std::int64_t integer(std::string_view key, std::int64_t least) const;
  std::optional<Vec3d> triple(std::string_view key) const;

 private:
  const std::string* find(std::string_view key) const;

  std::map<std::string, std::string> values_;
};

}  // namespace diffdvr
