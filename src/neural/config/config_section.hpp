// One object of a tiny-cuda-nn config. Its names ignore case, and a key that nothing asks for is a warning.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/json/json_text.hpp"

namespace diffdvr {

class ConfigSection {
 public:
  /// `place` is such as "encoding.nested[1]", and empty for the whole config.
  ConfigSection(const Json& json, std::string place, std::vector<std::string>& warnings);

  const std::string& place() const { return place_; }
  bool has(const std::string& key) const;

  int whole(const std::string& key, int fallback, int least, int most);
  float number(const std::string& key, float fallback, double least, double most);
  bool flag(const std::string& key, bool fallback);
  /// The place of its value among `names`.
  std::size_t choice(const std::string& key, std::span<const std::string_view> names, std::size_t fallback);
  /// An empty one, if there is none.
  ConfigSection section(const std::string& key);
  std::vector<ConfigSection> sections(const std::string& key, std::size_t most);

  void pass_over(const std::string& key) { used_.insert(key); }
  void warn(const std::string& key, std::string_view text);
  [[noreturn]] void refuse(const std::string& key, std::string_view text) const;
  /// Warns of the keys that nothing has asked for.
  void finish();

 private:
  const Json* find(const std::string& key);
  [[noreturn]] void mismatch(const std::string& key, std::string_view expected) const;

  const Json* json_;
  std::string place_;
  std::vector<std::string>* warnings_;
  std::set<std::string> used_;
};

}  // namespace diffdvr
