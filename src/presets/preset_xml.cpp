#include "presets/preset_xml.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "core/error.hpp"
#include "core/number.hpp"

namespace diffdvr {
namespace {

/// A node needs only its two curves.
ListedPreset slicer_preset(const pugi::xml_node& node, std::string name) {
  const auto line = [&](const char* attribute, const char* fallback = "") {
    return std::string(node.attribute(attribute).as_string(fallback));
  };
  const VolumePropertyText text{line("interpolation", "1"), line("shade", "0"),           line("diffuse", "0.7"),
                                line("ambient", "0.1"),     line("specular", "0.2"),      line("specularPower", "10"),
                                line("scalarOpacity"),      line("gradientOpacity", "0"), line("colorTransfer")};
  return {std::move(name), [text] { return read_volume_property(text); }};
}

/// What is no number stays text, for the reader to name.
Json number_in(const pugi::xml_attribute& attribute) {
  const std::optional<double> number = to_number<double>(attribute.value());
  return number ? Json(*number) : Json(attribute.value());
}

/// ParaView passes over a point's opacity, "o".
ListedPreset color_map(const pugi::xml_node& node, std::string name) {
  Json map{{"ColorSpace", node.attribute("space").as_string("RGB")}};
  Json& points = map[node.attribute("indexedLookup").as_bool() ? "IndexedColors" : "RGBPoints"] = Json::array();
  for (const pugi::xml_node& point : node.children("Point")) {
    for (const char* part : {"x", "r", "g", "b"}) points.push_back(number_in(point.attribute(part)));
  }
  return {std::move(name), [map] { return read_color_map(map); }};
}

void add_preset(std::vector<ListedPreset>& presets, const pugi::xml_node& node) {
  const std::string_view tag = node.name();
  const std::string name = node.attribute("name").as_string(std::to_string(presets.size()).c_str());
  if (tag == "VolumeProperty") presets.push_back(slicer_preset(node, name));
  if (tag == "ColorMap") presets.push_back(color_map(node, name));
}

}  // namespace

bool is_xml(std::string_view text) {
  const std::size_t first = text.find_first_not_of("\xef\xbb\xbf \t\r\n");
  return first != std::string_view::npos && text[first] == '<' && !text.substr(first).starts_with("<<");
}

std::vector<ListedPreset> list_xml_presets(std::string_view text) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size()); !result) {
    const std::string_view before = text.substr(0, result.offset);
    const bool is_cut = text.find('>', before.size() + 1) == std::string_view::npos;
    throw InputError("line {}: {}it is no well-formed XML: {}", std::ranges::count(before, '\n') + 1,
                     is_cut ? "truncated: " : "", result.description());
  }
  std::vector<ListedPreset> presets;
  for (const pugi::xml_node& outer : document) {
    add_preset(presets, outer);
    for (const pugi::xml_node& inner : outer) add_preset(presets, inner);
  }
  if (presets.empty())
    throw InputError("found no preset; expected Slicer's <VolumeProperty> or ParaView's <ColorMap> elements");
  return presets;
}

}  // namespace diffdvr
