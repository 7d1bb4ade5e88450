#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace diffdvr {

/// With A to Z in lower case; other bytes, and so all of UTF-8 beyond ASCII, stay as they are.
std::string lower(std::string_view text);

/// For "did you mean": the first of the candidates nearest to `word`, letter case aside, if it is near enough for a
/// slip of the fingers (one edit for every three letters).
std::optional<std::string> closest(std::string_view word, std::span<const std::string> candidates);

}  // namespace diffdvr
