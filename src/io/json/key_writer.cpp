#include <cstdint>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/utf8.hpp"
#include "io/json/key_json.hpp"
#include "io/json/paths.hpp"

namespace diffdvr::keys {
namespace {

/// Arguments can be any bytes, but JSON cannot.
Json utf8_text(const std::string& text) {
  Json json = text;
  if (is_utf8(text)) return json;
  throw InputError("the name {} is not UTF-8, so a JSON file cannot hold it; rename it",
                   json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

struct Writer {
  const std::filesystem::path& folder;

  Json operator()(const Number& number) const {
    return number.whole ? Json(static_cast<std::int64_t>(number.value)) : Json(number.value);
  }
  Json operator()(const Choice& choice) const { return choice.names[choice.index]; }
  Json operator()(const bool* variable) const { return *variable; }
  Json operator()(const std::string* variable) const { return utf8_text(*variable); }
  Json operator()(const std::filesystem::path* variable) const { return path_to_text(*variable, folder); }
  Json operator()(const ForeignObject& object) const { return Json::parse(*object.json); }

  Json operator()(const Either& either) const { return write(either.options[either.index], folder); }

  Json operator()(const List& list) const {
    Json json = Json::array();
    for (std::size_t i = 0; i < list.size; ++i) json.push_back(write(list.item(i), folder));
    return json;
  }

  Json operator()(const Section& section) const {
    const std::string_view type = section.type_name();
    Json json = Json::object();
    for (const Key& key : section.keys) {
      if (key.is_written && key.belongs_to(type)) json[std::string(key.name)] = write(key.open(), folder);
    }
    return json;
  }
};

}  // namespace

Json write(const Value& value, const std::filesystem::path& folder) { return std::visit(Writer{folder}, value.shape); }

}  // namespace diffdvr::keys
