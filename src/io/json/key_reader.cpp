#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/json/json_text.hpp"
#include "io/json/key_json.hpp"
#include "io/json/paths.hpp"

namespace diffdvr::keys {
namespace {

std::optional<std::string> nearest(std::string_view word, const Names& names) {
  return closest(word, std::vector<std::string>(names.begin(), names.end()));
}

/// What to do about text that holds a number, a list, true or false.
std::string_view advice_on_text(const Json& json) {
  const bool quoted = json.is_string() && Json::accept(json.get<std::string>());
  return quoted ? "write it without quotes" : "";
}

/// Reads one JSON value into one `Value`.
struct Reader {
  const Value& value;
  const Json& json;
  const Source& source;
  std::string place;

  void run() const {
    std::visit(*this, value.shape);
    if (value.finish) within(label(place), value.finish);
  }

  void operator()(const Number& number) const {
    if (!json.is_number()) mismatch(advice_on_text(json));
    const auto found = json.get<double>();
    if (const double most = std::max(Bounds::huge, number.bounds.most); std::abs(found) > most)
      mismatch(fmt::format("it may not exceed {} in size", most));
    if (!number.bounds.hold(found)) mismatch(number.bounds.advice);
    if (number.whole && found != std::floor(found)) mismatch();
    number.set(found);
  }

  void operator()(const Choice& choice) const {
    const auto found = std::ranges::find(choice.names, lower(string()));
    if (found == choice.names.end()) {
      const auto meant = nearest(string(), choice.names);
      mismatch(meant ? fmt::format("did you mean \"{}\"?", *meant) : "");
    }
    choice.set(found - choice.names.begin());
  }

  void operator()(bool* variable) const {
    if (!json.is_boolean()) mismatch(advice_on_text(json));
    *variable = json.get<bool>();
  }

  void operator()(std::string* variable) const {
    const std::string& found = string();
    if (variable != nullptr) *variable = found;
  }

  void operator()(std::filesystem::path* variable) const {
    const std::string& found = string();
    const std::filesystem::path folder = source.is_overridden(place) ? "" : source.folder;
    within(label(place), [&] {
      *variable = path_from_text(found, folder);
      if (source.visit_path) source.visit_path(*variable);
    });
  }

  void operator()(const List& list) const {
    if (list.one_for_all && json.is_number()) {
      for (std::size_t i = 0; i < list.size; ++i) Reader{list.item(i), json, source, place}.run();
      return;
    }
    if (!json.is_array() || json.size() < list.least || json.size() > list.most) mismatch();
    if (list.resize) list.resize(json.size());
    for (std::size_t i = 0; i < json.size(); ++i) {
      Reader{list.item(i), json[i], source, fmt::format("{}[{}]", place, i)}.run();
    }
  }

  void operator()(const Section& section) const {
    if (!json.is_object()) mismatch();
    const bool has_types = section.type().has_value();
    if (has_types && !json.contains("type") && section.keys.front().is_required) {
      refuse_unknown_keys(section, std::nullopt);
    }
    if (has_types) read_key(section.keys.front());
    const std::string_view type = section.type_name();
    refuse_unknown_keys(section, type);
    for (const Key& key : section.keys) {
      if (key.belongs_to(type)) read_key(key);
    }
    const auto given = std::ranges::count_if(section.one_of, [&](std::string_view name) { return has(name); });
    if (!section.one_of.empty() && given != 1) {
      fail(place, fmt::format("it needs exactly one of {}, and has {}", quoted_list(section.one_of), given));
    }
  }

  void operator()(const ForeignObject& object) const {
    if (!json.is_object()) mismatch();
    *object.json = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  void operator()(const Either& either) const {
    const Value* option = option_for(either, json);
    if (option == nullptr || (std::holds_alternative<Choice>(option->shape) && !advice_on_text(json).empty())) {
      mismatch(advice_on_text(json));
    }
    Reader{*option, json, source, place}.run();
  }

  void read_key(const Key& key) const {
    if (!has(key.name)) {
      const bool excused = std::ranges::any_of(key.excused_by, [&](std::string_view name) { return has(name); });
      if (key.is_required && !excused) fail(place_of(place, key.name), "missing; expected " + expectation(key.open()));
      return;
    }
    for (const std::string_view other : key.needed) {
      if (!has(other)) fail(place_of(place, key.name), fmt::format("it needs {} too", place_of(place, other)));
    }
    Reader{key.open(), json[std::string(key.name)], source, place_of(place, key.name)}.run();
  }

  /// Without a `type`, the keys of every type pass.
  void refuse_unknown_keys(const Section& section, std::optional<std::string_view> type) const {
    if (section.ignores_unknown_keys) return;
    for (const auto& item : json.items()) {
      const auto named = std::ranges::find(section.keys, item.key(), &Key::name);
      if (named == section.keys.end()) {
        const std::string quoted = shown(item.key());
        const std::string name = quoted.substr(1, quoted.size() - (quoted.ends_with('"') ? 2 : 1));
        fail(place_of(place, name), "unknown key; " + advice_on_key(section, item.key(), type));
      }
      if (type && section.find(item.key(), *type) == nullptr) {
        fail(place_of(place, item.key()),
             fmt::format("it is a key of type {}, but the type is \"{}\"", quoted_list(named->types), *type));
      }
    }
  }

  static std::string advice_on_key(const Section& section, std::string_view name,
                                   std::optional<std::string_view> type) {
    Names names;
    for (const Key& key : section.keys) {
      if (!type || key.belongs_to(*type)) names.push_back(key.name);
    }
    if (const auto meant = nearest(name, names)) return fmt::format("did you mean \"{}\"?", *meant);
    return "expected " + quoted_list(names);
  }

  bool has(std::string_view name) const { return json.contains(std::string(name)); }

  const std::string& string() const {
    if (!json.is_string()) mismatch();
    return json.get_ref<const std::string&>();
  }

  std::string label(const std::string& where) const { return source.is_overridden(where) ? "--set " + where : where; }

  [[noreturn]] void fail(const std::string& where, std::string_view fault) const {
    throw InputError("{}{}{}", label(where), where.empty() ? "" : ": ", fault);
  }

  [[noreturn]] void mismatch(std::string_view advice = {}) const {
    fail(place,
         fmt::format("expected {}, found {}{}{}", expectation(value), shown(json), advice.empty() ? "" : "; ", advice));
  }
};

}  // namespace

bool Source::is_overridden(std::string_view place) const {
  return std::ranges::any_of(overridden, [&](const std::string& set) {
    return place.starts_with(set) && (place == set || place[set.size()] == '.' || place[set.size()] == '[');
  });
}

std::string place_of(std::string_view section, std::string_view key) {
  return fmt::format("{}{}{}", section, section.empty() ? "" : ".", key);
}

const Value* option_for(const Either& either, const Json& json) {
  for (const Value& option : either.options) {  // a word that is a choice goes before a path
    const auto* choice = std::get_if<Choice>(&option.shape);
    if (choice != nullptr && json.is_string() && contains(choice->names, lower(json.get<std::string>())))
      return &option;
  }
  const auto found = std::ranges::find_if(either.options, [&](const Value& option) {
    if (std::holds_alternative<Number>(option.shape)) return json.is_number();
    if (std::holds_alternative<bool*>(option.shape)) return json.is_boolean();
    if (std::holds_alternative<List>(option.shape)) return json.is_array();
    if (std::holds_alternative<ForeignObject>(option.shape)) return json.is_object();
    return std::holds_alternative<Section>(option.shape) ? json.is_object() : json.is_string();
  });
  return found == either.options.end() ? nullptr : &*found;
}

void read(const Value& value, const Json& json, const Source& source) { Reader{value, json, source, ""}.run(); }

}  // namespace diffdvr::keys
