#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "config/first/first_scene.hpp"
#include "config/scene_json.hpp"
#include "presets/looks.hpp"

namespace diffdvr {
namespace {

/// An entry to a line. A long list of labels is left for the scene to find again.
std::string function_text(const Json& function, std::string_view indent) {
  constexpr std::size_t max_labels = 40;
  const char* name = function.contains("labels") ? "labels" : "points";
  const Json& entries = function[name];
  if (function.contains("labels") && entries.size() > max_labels)
    return one_line({{"type", "labels"}, {"absorption", entries[0]["absorption"]}});
  std::vector<std::string> lines;
  for (const Json& entry : entries) lines.push_back(fmt::format("{}  {}", indent, one_line(entry)));
  Json others = function;
  others.erase(name);
  std::string head = one_line(others);
  head.pop_back();
  return fmt::format("{}, \"{}\": [\n{}\n{}]}}", head, name, fmt::join(lines, ",\n"), indent);
}

std::string main_function_text(const Json& function) {
  const std::string advice =
      function.contains("labels")
          ? R"(A label that is not listed is empty. For a colour table, put {"type": "labels", "file": "colors.txt"}.)"
          : fmt::format(
                R"("density" is a value of the file; more absorption is more opaque. In place of this whole section, you can put
  // one of "{}", a colour map such as "viridis",
  // or {{"file": "presets.json", "name": "..."}}.)",
                fmt::join(look_names(), R"(", ")"));
  return fmt::format("  // {}\n  \"transfer_function\": {},\n", advice, function_text(function, "  "));
}

std::string volume_text(Json volume) {
  volume.erase("placement");
  if (volume["filter"] == "trilinear") volume.erase("filter");
  return one_line(volume);
}

std::string layers_text(const Json& layers) {
  std::vector<std::string> texts;
  bool has_paint = false;
  for (const Json& layer : layers) {
    has_paint = has_paint || layer["blend"] == "paint";
    std::string text =
        fmt::format(R"(    {{"volume": {}, "blend": {})", volume_text(layer["volume"]), layer["blend"].dump());
    if (layer.contains("transfer_function"))
      text += ",\n     \"transfer_function\": " + function_text(layer["transfer_function"], "     ");
    texts.push_back(text + "}");
  }
  return fmt::format(
      "{}  \"layers\": [\n{}\n  ],\n",
      has_paint ? "  // A map shows where it absorbs. That threshold is for the eye, and no test of significance.\n"
                : "",
      fmt::join(texts, ",\n"));
}

std::string_view camera_advice(const FirstScene& first) {
  if (first.scene.render.slice) return R"(It faces "render.slice", a plane through the map's peak.)";
  return first.is_anatomical ? "Yaw -90 looks at the patient's front, and 0 at the left side."
                             : R"(The file does not say which way is up; "roll": 180 turns the picture over.)";
}

}  // namespace

std::string first_scene_text(const FirstScene& first, const std::filesystem::path& folder) {
  const SceneFile& scene = first.scene;
  Json json = scene_to_json(scene, folder);
  for (const char* name : {"type", "roll", "flip_vertical"}) json["camera"].erase(name);
  for (const char* name : {"blending", "last_step"}) json["render"].erase(name);
  if (scene.render.mode == Mode::composite) json["render"].erase("mode");
  const Shading& shading = scene.render.shading;
  if (shading.is_on) json["render"]["shading"] = shading.flat_cuts ? Json{{"flat_cuts", true}} : Json(true);
  // No comment holds the user's text, which could end it.
  return fmt::format(
      R"(// Made by diffdvr init, which took the {} for {}. `diffdvr schema` lists every key.
{{
  "volume": {},
{}{}  // {} The volume's longest edge is 1.
  "camera": {},
  // For a turntable: "views": {{"type": "orbit", "count": 36}},
{}  "render": {}
}}
)",
      scene.layers.empty() ? "volume" : "volumes", first.kind, volume_text(json["volume"]),
      scene.transfer_function ? main_function_text(json["transfer_function"]) : "",
      scene.layers.empty() ? "" : layers_text(json["layers"]), camera_advice(first), one_line(json["camera"]),
      json.contains("annotations") ? fmt::format("  \"annotations\": {},\n", one_line(json["annotations"])) : "",
      one_line(json["render"]));
}

}  // namespace diffdvr
