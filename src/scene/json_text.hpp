#pragma once

#include <string>
#include <string_view>

#include "scene/scene_file.hpp"

namespace diffdvr {

/// JSON with comments, from a file or argument called `name`. A fault is reported as "name:line:column: cause".
Json parse_json(std::string_view text, std::string_view name);

/// A value as a message shows it: as typed if it is short, otherwise by its kind.
std::string shown(const Json& json);

}  // namespace diffdvr
