// From a file of settings to JSON, with errors that give the line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace diffdvr {

using Json = nlohmann::ordered_json;

/// The text of a file of settings, which may not be large. `kind` is what a message calls it, such as "a scene".
std::string read_settings_text(const std::filesystem::path& path, std::string_view kind);
void require_settings_size(const std::filesystem::path& path, std::uintmax_t bytes, std::string_view kind);

/// `lenient` takes what ParaView's reader does: trailing commas, and a key given twice, whose last value counts.
enum class JsonRules : std::uint8_t { strict, lenient };

/// JSON with comments, from a file or argument called `name`. A fault is reported as "name:line:column: cause".
Json parse_json(std::string_view text, std::string_view name, JsonRules rules = JsonRules::strict);

/// Where the text in quotes, the comment, or else the character that starts at `start` ends.
std::size_t token_end(std::string_view text, std::size_t start);

/// On one line, with spaces as people type them, and whole numbers without a point.
std::string one_line(const Json& json);

/// A value as a message shows it: as typed if it is short, otherwise by its kind.
std::string shown(const Json& json);

}  // namespace diffdvr
