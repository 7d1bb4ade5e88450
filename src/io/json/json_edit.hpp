// Changing the value of a JSON file that a person wrote, and as little of its text as that takes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/json/json_text.hpp"

namespace diffdvr {

struct EditedText {
  std::string text;
  std::vector<std::string> lost_comments;  ///< those in or beside values that are gone
};

/// `text`, which `parse_json` must take, with the value `wanted`. What has not changed keeps its spelling, its order,
/// its line ends and its comments.
EditedText edit_json_text(std::string_view text, const Json& wanted);

/// Equality, in whatever order objects have their keys.
bool is_same_value(const Json& a, const Json& b);

}  // namespace diffdvr
