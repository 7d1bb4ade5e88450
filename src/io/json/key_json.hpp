// The walks over a table of keys.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/json/json_text.hpp"
#include "io/json/keys.hpp"
#include "io/json/paths.hpp"

namespace diffdvr::keys {

/// Where a JSON value came from.
struct Source {
  std::filesystem::path folder;         ///< of the file
  std::vector<std::string> overridden;  ///< the places that the command line set, such as "views.cameras[1].yaw"
  PathVisitor visit_path;

  bool is_overridden(std::string_view place) const;
};

/// "camera" and "yaw" give "camera.yaw".
std::string place_of(std::string_view section, std::string_view key);

/// The option of the same kind as `json`, or null.
const Value* option_for(const Either& either, const Json& json);

/// Checks `json` and stores it in the variables behind `value`. An error names the key.
void read(const Value& value, const Json& json, const Source& source);

Json write(const Value& value, const std::filesystem::path& folder);

/// Applies one "dotted.key=value" to `json`, and notes its place in `source`. It leaves the variables behind `value`
/// in no useful state, as do `schema` and `manual`.
void apply_override(const Value& value, std::string_view assignment, Json& json, Source& source);

/// JSON Schema, draft 7.
Json schema(const Value& value);

/// Markdown: a table of the top section's keys, then one for each section below it.
std::string manual(const Value& value);

}  // namespace diffdvr::keys
