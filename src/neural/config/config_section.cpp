#include "neural/config/config_section.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/json/key_json.hpp"

namespace diffdvr {

ConfigSection::ConfigSection(const Json& json, std::string place, std::vector<std::string>& warnings)
    : json_(&json), place_(std::move(place)), warnings_(&warnings) {
  if (!json.is_object())
    throw InputError("{}: expected an object, found {}", place_.empty() ? "config" : place_, shown(json));
}

bool ConfigSection::has(const std::string& key) const { return json_->contains(key); }

const Json* ConfigSection::find(const std::string& key) {
  used_.insert(key);
  return has(key) ? &(*json_)[key] : nullptr;
}

void ConfigSection::warn(const std::string& key, std::string_view text) {
  warnings_->push_back(fmt::format("{}: {}", keys::place_of(place_, key), text));
}

void ConfigSection::refuse(const std::string& key, std::string_view text) const {
  throw InputError("{}: {}", key.empty() ? place_ : keys::place_of(place_, key), text);
}

void ConfigSection::mismatch(const std::string& key, std::string_view expected) const {
  refuse(key, fmt::format("found {}; expected {}", shown((*json_)[key]), expected));
}

int ConfigSection::whole(const std::string& key, int fallback, int least, int most) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  const double found = value->is_number() ? value->get<double>() : 0.5;
  if (found != std::floor(found) || found < least || found > most)
    mismatch(key, fmt::format("a whole number from {} to {}", least, most));
  return static_cast<int>(found);
}

float ConfigSection::number(const std::string& key, float fallback, double least, double most) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  if (!value->is_number() || value->get<double>() < least || value->get<double>() > most)
    mismatch(key, fmt::format("a number from {:g} to {:g}", least, most));
  return value->get<float>();
}

bool ConfigSection::flag(const std::string& key, bool fallback) {
  const Json* value = find(key);
  if (value != nullptr && !value->is_boolean()) mismatch(key, "true or false");
  return value == nullptr ? fallback : value->get<bool>();
}

std::size_t ConfigSection::choice(const std::string& key, std::span<const std::string_view> names,
                                  std::size_t fallback) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  const auto found = std::ranges::find(names, value->is_string() ? lower(value->get<std::string>()) : "", lower);
  if (found == names.end()) mismatch(key, fmt::format("one of {}", fmt::join(names, ", ")));
  return found - names.begin();
}

ConfigSection ConfigSection::section(const std::string& key) {
  static const Json empty = Json::object();
  const Json* value = find(key);
  return {value == nullptr ? empty : *value, keys::place_of(place_, key), *warnings_};
}

std::vector<ConfigSection> ConfigSection::sections(const std::string& key, std::size_t most) {
  const Json* value = find(key);
  if (value == nullptr) refuse(key, "missing; expected a list of objects");
  if (!value->is_array() || value->empty() || value->size() > most)
    mismatch(key, fmt::format("a list of 1 to {} objects", most));
  std::vector<ConfigSection> all;
  for (const Json& item : *value)
    all.emplace_back(item, fmt::format("{}[{}]", keys::place_of(place_, key), all.size()), *warnings_);
  return all;
}

void ConfigSection::finish() {
  constexpr std::size_t longest_typed = 100;
  const std::vector<std::string> known(used_.begin(), used_.end());
  for (const auto& item : json_->items()) {
    if (used_.contains(item.key())) continue;
    const auto meant = item.key().size() <= longest_typed ? closest(item.key(), known) : std::nullopt;
    warn(item.key(), meant ? fmt::format(R"(it has no effect; did you mean "{}"?)", *meant) : "it has no effect");
  }
}

}  // namespace diffdvr
