// Small functions on names and words.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace diffdvr {

/// With A to Z in lower case; other bytes, and so all of UTF-8 beyond ASCII, stay as they are.
std::string lower(std::string_view text);

/// `pattern` with `number` in place of its last "%04d" or "%d"; nothing if it has none.
std::optional<std::string> with_number(const std::string& pattern, std::int64_t number);

/// For "did you mean": the first of the candidates nearest to `word`, letter case aside, if it is near enough for a
/// slip of the fingers (one edit for every three letters).
std::optional<std::string> closest(std::string_view word, std::span<const std::string> candidates);

}  // namespace diffdvr
