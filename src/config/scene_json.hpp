// A scene file to and from JSON, by the table of keys.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "config/scene_file.hpp"
#include "io/json/json_text.hpp"
#include "io/json/paths.hpp"

namespace diffdvr {

/// Reads a scene, or a settings file of the original DiffDVR, then applies each "dotted.key=value" in turn.
SceneFile read_scene(const std::filesystem::path& path, std::span<const std::string> overrides = {},
                     const PathVisitor& visit_path = {});

/// The same for a scene that no file holds. It counts as lying at `path`.
SceneFile parse_scene(std::string_view text, const std::filesystem::path& path,
                      std::span<const std::string> overrides = {}, const PathVisitor& visit_path = {});

/// The scene as a file in `folder` would hold it. `read_scene` gives the same scene back, to the last bit.
Json scene_to_json(const SceneFile& scene, const std::filesystem::path& folder);
Json camera_to_json(const Camera& camera);
/// Four rows of four numbers.
Json matrix_to_json(const Affine& map);

/// JSON Schema, draft 7.
Json scene_schema();
/// The reference page, in Markdown.
std::string scene_reference();

}  // namespace diffdvr
