#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/json/json_text.hpp"
#include "io/json/key_json.hpp"

namespace diffdvr::keys {
namespace {

/// "a.2.b" and "a[2].b" both give a, 2, b.
std::vector<std::string> split_key(std::string_view dotted) {
  std::vector<std::string> parts(1);
  for (const char letter : dotted) {
    if (letter == '.' || letter == '[') {
      parts.emplace_back();
    } else if (letter != ']' && letter != ' ') {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string type_in(const Json& json, const Section& section) {
  const bool given = section.type() && json.contains("type") && json["type"].is_string();
  return given ? lower(json["type"].get<std::string>()) : std::string(section.type_name());
}

/// Follows the dotted key down the JSON and the table side by side.
class Override {
 public:
  Override(std::string_view text, Source& source) : text_(text), source_(source) {}

  void enter(const Value& value, Json& json, std::span<const std::string> parts, const std::string& place) {
    if (parts.empty()) {
      assign(value, json, place);
    } else if (const auto* section = std::get_if<Section>(&value.shape)) {
      enter_section(*section, json, parts, place);
    } else if (const auto* list = std::get_if<List>(&value.shape)) {
      enter_list(*list, json, parts, place);
    } else if (const auto* either = std::get_if<Either>(&value.shape)) {
      enter_either(*either, json, parts, place);
    } else if (std::holds_alternative<ForeignObject>(value.shape) && (json.is_object() || json.is_null())) {
      enter(value, json[parts.front()], parts.subspan(1), place_of(place, parts.front()));
    } else {
      throw InputError("--set {}: it is {}, which has no \"{}\"", place, expectation(value), parts.front());
    }
  }

 private:
  void assign(const Value& value, Json& json, const std::string& place) {
    const bool is_text = std::holds_alternative<std::string*>(value.shape) ||
                         std::holds_alternative<std::filesystem::path*>(value.shape);
    const bool is_json = is_text ? text_.starts_with('"') && Json::accept(text_)
                                 : text_.starts_with('[') || text_.starts_with('{') || Json::accept(text_);
    json = is_json ? parse_json(text_, "--set " + place) : bare(value);
    source_.overridden.push_back(place);
  }

  /// Text, or a number as people type it and JSON does not: .5, +30, 007.
  Json bare(const Value& value) const {
    const double number = to_number<double>(text_).value_or(HUGE_VAL);
    const auto* either = std::get_if<Either>(&value.shape);
    const bool takes_number = std::holds_alternative<Number>(value.shape) ||
                              std::holds_alternative<List>(value.shape) ||
                              (either != nullptr && option_for(*either, number) != nullptr);
    return std::isfinite(number) && takes_number ? Json(number) : Json(text_);
  }

  void enter_section(const Section& section, Json& json, std::span<const std::string> parts, const std::string& place) {
    if (json.is_null()) json = Json::object();
    if (!json.is_object()) throw InputError("{}: expected an object, found {}", place, shown(json));
    const std::string& name = parts.front();
    if (contains(section.keys.front().excused_by, name) && section.type() && json.contains("type")) {
      Names lost = lost_keys(section, type_in(json, section), section.type_name());
      lost.emplace_back("type");
      drop(lost, section, json, place);
    }
    const std::string type = type_in(json, section);
    const Key* key = section.find(name, type);
    if (key == nullptr) {
      // The reader names the fault, unless a later override changes the type to one that has this key.
      json[name] = Json::accept(text_) ? parse_json(text_, "--set " + name) : Json(text_);
      source_.overridden.push_back(place_of(place, name));
    } else if (parts.size() == 1 && text_ == "null") {
      json.erase(name);
    } else {
      enter(key->open(), json[name], parts.subspan(1), place_of(place, name));
      drop(name == "type" && section.type() ? lost_keys(section, type, type_in(json, section)) : key->replaced, section,
           json, place);
    }
  }

  /// Text in place of an object is short for the object's first key beside its type, and a flag for the object's
  /// defaults.
  void enter_either(const Either& either, Json& json, std::span<const std::string> parts, const std::string& place) {
    const Value* object = option_for(either, Json::object());
    const Section* section = object != nullptr ? std::get_if<Section>(&object->shape) : nullptr;
    if (section != nullptr && json.is_string())
      json = Json::object({{section->keys[section->type() ? 1 : 0].name, json}});
    if (object != nullptr && json.is_boolean()) json = nullptr;
    const Value* option = json.is_null() ? object : option_for(either, json);
    enter(option != nullptr ? *option : either.options.front(), json, parts, place);
  }

  void enter_list(const List& list, Json& json, std::span<const std::string> parts, const std::string& place) {
    if (!json.is_array()) throw InputError("--set {}: the scene has no such list; set it as a whole", place);
    const std::string& digits = parts.front();
    const std::size_t index = to_number<std::size_t>(digits).value_or(json.size());
    if (index >= std::min(json.size(), list.most)) {
      throw InputError("--set {}: it has {} items, numbered from 0, and none is \"{}\"", place, json.size(), digits);
    }
    if (list.resize) list.resize(1);
    enter(list.item(list.resize ? 0 : index), json[index], parts.subspan(1), fmt::format("{}[{}]", place, index));
  }

  /// The keys that a change of type leaves without meaning.
  static Names lost_keys(const Section& section, std::string_view from, std::string_view to) {
    Names names;
    for (const Key& key : section.keys) {
      if (key.belongs_to(from) && !key.belongs_to(to)) names.push_back(key.name);
    }
    return names;
  }

  /// What the command line set stays, so that the order of overrides does not matter.
  void drop(const Names& names, const Section& section, Json& json, const std::string& place) const {
    for (const std::string_view name : names) {
      const bool needed = std::ranges::any_of(section.keys, [&](const Key& key) {
        return contains(key.needed, name) && json.contains(std::string(key.name)) && !contains(names, key.name);
      });
      const bool set = std::ranges::count(source_.overridden, place_of(place, name)) > 0;
      if (!needed && !set) json.erase(std::string(name));
    }
  }

  std::string_view text_;
  Source& source_;
};

}  // namespace

void apply_override(const Value& value, std::string_view assignment, Json& json, Source& source) {
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> parts = split_key(assignment.substr(0, equals));
  if (equals == std::string_view::npos || std::ranges::any_of(parts, &std::string::empty)) {
    throw InputError("--set {}: expected KEY=VALUE, such as render.width=256", assignment);
  }
  Override(assignment.substr(equals + 1), source).enter(value, json, parts, "");
}

}  // namespace diffdvr::keys
