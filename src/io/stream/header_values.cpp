#include "io/stream/header_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"

namespace diffdvr {
namespace {

[[noreturn]] void refuse_numbers(std::string_view key, std::string_view text, std::size_t count, const char* kind) {
  constexpr std::size_t max_shown = 80;
  const bool has_comma = text.find(',') != std::string_view::npos;
  throw InputError("{}: found {:?}; expected {} {}{}{}", key, trimmed(text).substr(0, max_shown), count, kind,
                   count == 1 ? "" : "s", has_comma ? ", with spaces between numbers and a point before decimals" : "");
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

std::vector<double> parse_numbers(std::string_view key, std::string_view text, std::size_t count) {
  std::vector<double> numbers;
  for (std::string_view rest = trimmed(text); !rest.empty() && numbers.size() <= count;) {
    std::string_view word = rest.substr(0, rest.find_first_of(white_space));
    rest = trimmed(rest.substr(word.size()));
    if (word.ends_with(',')) word.remove_suffix(1);
    const std::optional<double> number = to_number<double>(word);
    if (!number || !std::isfinite(*number)) refuse_numbers(key, text, count, "number");
    numbers.push_back(*number);
  }
  if (numbers.size() != count) refuse_numbers(key, text, count, "number");
  return numbers;
}

std::vector<std::int64_t> parse_integers(std::string_view key, std::string_view text, std::size_t count) {
  std::vector<std::int64_t> integers;
  for (const double number : parse_numbers(key, text, count)) {
    if (number != std::floor(number) || std::abs(number) > 0x1p53) refuse_numbers(key, text, count, "whole number");
    integers.push_back(static_cast<std::int64_t>(number));
  }
  return integers;
}

HeaderLines::HeaderLines(std::string_view text, std::string_view separators) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  while (!(text = trimmed(text)).empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    const std::size_t end = line.find_first_of(separators);
    if (end == std::string_view::npos || line.starts_with('#')) continue;
    const std::string_view value = line.substr(end + 1);
    values_[lower(trimmed(line.substr(0, end)))] =
        trimmed(value.substr(0, std::min(value.find(" # "), value.find("\t#"))));
  }
}

const std::string* HeaderLines::find(std::string_view key) const {
  const auto found = values_.find(lower(key));
  return found == values_.end() ? nullptr : &found->second;
}

std::string HeaderLines::text(std::string_view key, std::string_view fallback) const {
  return has(key) ? *find(key) : std::string(fallback);
}

double HeaderLines::number(std::string_view key, double fallback) const {
  return has(key) ? parse_numbers(key, text(key), 1)[0] : fallback;
}

std::int64_t HeaderLines::integer(std::string_view key, std::int64_t least) const {
  const std::int64_t value = has(key) ? parse_integers(key, text(key), 1)[0] : least;
  if (value < least) throw InputError("{}: found {}; expected at least {}", key, value, least);
  return value;
}

std::optional<Vec3d> HeaderLines::triple(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const std::vector<double> v = parse_numbers(key, text(key), 3);
  return Vec3d{v[0], v[1], v[2]};
}

}  // namespace diffdvr
