#include "workflows/editing/scene_changes.hpp"

#include <nlohmann/json.hpp>

#include "config/scene_json.hpp"
#include "io/json/json_edit.hpp"

namespace diffdvr {
namespace {

Json member(const Json& json, const std::string& key) { return json.contains(key) ? json[key] : Json(); }

/// Null for those that are gone.
Json changed_members(const Json& before, const Json& after) {
  Json changes = Json::object();
  for (const Json& each : {after, before}) {
    for (const auto& item : each.items()) {
      const std::string& key = item.key();
      if (!is_same_value(member(before, key), member(after, key))) changes[key] = member(after, key);
    }
  }
  return changes;
}

/// Whether the keys that have not changed mean what they did, so that they may stay unsaid.
bool keeps_its_kind(const Json& written, const Json& before, const Json& after) {
  const auto agree = [&](const char* key) { return member(before, key) == member(after, key); };
  return written.is_object() && before.is_object() && after.is_object() && agree("type") && agree("file") &&
         written.contains("file") == before.contains("file") &&
         (!written.contains("type") || written["type"] == member(before, "type"));
}

Json sections(const Json& written, const Json& before, const Json& after) {
  Json changes = changed_members(before, after);
  for (auto section = changes.begin(); section != changes.end(); ++section) {
    const std::string& name = section.key();
    Json own = name == "camera" || name == "render" ? written.value(name, Json::object()) : member(written, name);
    if (name == "transfer_function" || !keeps_its_kind(own, member(before, name), *section)) continue;
    const Json keys = changed_members(before[name], *section);
    for (const auto& [key, value] : keys.items()) {
      if (value.is_null()) {
        own.erase(key);
      } else {
        own[key] = value;
      }
    }
    if (name == "render" && keys.contains("step")) own.erase("original_step");
    *section = std::move(own);
  }
  return changes;
}

}  // namespace

Json changed_sections(const Json& written, const SceneFile& before, const SceneFile& after) {
  const std::filesystem::path folder = before.path.parent_path();
  return sections(written, scene_to_json(before, folder), scene_to_json(after, folder));
}

Json found_sections(const Json& written, const SceneFile& start, const SceneFile& found) {
  const Json after = scene_to_json(found, start.path.parent_path());
  Json changes = changed_sections(written, start, found);
  for (const char* name : {"views", "reference", "objective", "optimize"}) {
    if (!after.contains(name)) changes.erase(name);
  }
  if (changes.contains("volume") || (changes.contains("meshes") && found.has_only_meshes())) {
    // What these left to the old volume would now follow the new one.
    for (const char* name : {"transfer_function", "camera"}) changes[name] = member(after, name);
    if (written.contains("frames")) changes["frames"] = nullptr;
  }
  return changes;
}

}  // namespace diffdvr
