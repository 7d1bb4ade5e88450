#include "io/json/json_edit.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

namespace diffdvr::test {
namespace {

using testing::ElementsAre;

std::string edited(std::string_view text, std::string_view wanted) {
  return edit_json_text(text, Json::parse(wanted)).text;
}

TEST(JsonEdit, WhatStaysKeepsItsSpellingAndItsOrder) {
  EXPECT_EQ(edited(R"({ "b":1.50 , /* } */ "a" : [1e0,2] })", R"({"a": [1, 3], "b": 1.5})"),
            R"({ "b":1.50 , /* } */ "a" : [1e0,3] })");
}

TEST(JsonEdit, ANewMemberIsLaidOutLikeTheOthers) {
  EXPECT_EQ(edited(R"({"a": 1})", R"({"a": 1, "b": [2, 3]})"), R"({"a": 1, "b": [2, 3]})");
  EXPECT_EQ(edited("{\r\n\t\"a\": 1  // one\r\n}", R"({"a": 1, "b": 2})"),
            "{\r\n\t\"a\": 1,  // one\r\n\t\"b\": 2\r\n}");
  EXPECT_EQ(edited("[ // none\n]", "[1]"), "[ // none\n  1\n]");
}

TEST(JsonEdit, CommentsStayWithTheirElements) {
  constexpr std::string_view text = "[\n  // first\n  1,\n  2,  // second\n  3  // third\n]";
  EXPECT_EQ(edited(text, "[0, 1, 2, 3]"), "[\n  0,\n  // first\n  1,\n  2,  // second\n  3  // third\n]");
  EXPECT_EQ(edited(text, "[1, 2]"), "[\n  // first\n  1,\n  2  // second\n]");
  EXPECT_EQ(edited("[1, 2, 3]", "[2, 3]"), "[2, 3]");
  EXPECT_THAT(edit_json_text(text, Json::array({3})).lost_comments, ElementsAre("// first", "// second"));
}

TEST(JsonEdit, ALongValueGetsALineForEachItem) {
  const std::string word(70, 'x');
  EXPECT_EQ(edit_json_text("{\n  \"a\": 1\n}", {{"a", Json::array({word, word})}}).text,
            "{\n  \"a\": [\n    \"" + word + "\",\n    \"" + word + "\"\n  ]\n}");
}

/// Random values, and random ways of typing them.
class Typist {
 public:
  explicit Typist(unsigned seed) : random_(seed) {}

  Json value(int depth) {
    const unsigned kind = pick(depth == 0 ? 3 : 7);
    if (kind == 0) return pick(3) * 0.5;
    if (kind == 1) return std::array{"//", "/*", "\"],", "\\"}[pick(4)];
    if (kind == 2) return pick(2) == 0 ? Json() : Json(true);
    Json found = kind % 2 == 0 ? Json::array() : Json::object();
    for (unsigned left = pick(5); left > 0; --left) add(found, value(depth - 1));
    return found;
  }

  Json changed(const Json& old) {
    if (pick(10) == 0) return value(2);
    if (!old.is_structured()) return old;
    Json found = old.is_array() ? Json::array() : Json::object();
    for (const auto& item : old.items()) {
      if (pick(6) == 0) add(found, value(1));
      if (pick(6) != 0) (old.is_array() ? found[found.size()] : found[item.key()]) = changed(item.value());
    }
    return found;
  }

  std::string typed(const Json& json) {
    std::string text = space();
    if (!json.is_structured()) return text + json.dump() + space();
    text += json.is_array() ? "[" : "{";
    for (auto item = json.begin(); item != json.end(); ++item) {
      if (item != json.begin()) text += ",";
      if (json.is_object()) text += typed(item.key()) + ":";
      text += typed(*item);
    }
    if (json.empty()) text += space();
    return text + (json.is_array() ? "]" : "}") + space();
  }

  const std::vector<std::string>& comments() const { return comments_; }

 private:
  unsigned pick(unsigned count) { return random_() % count; }

  void add(Json& to, Json item) {
    (to.is_array() ? to[to.size()] : to[std::string(1, "abcde"[pick(5)])]) = std::move(item);
  }

  std::string space() {
    const unsigned kind = pick(10);
    if (kind < 7) return std::array{"", "", "", " ", "\n", "\r\n\t", "\r"}[kind];
    const std::string words = " <" + std::to_string(comments_.size()) + "> \",]}";
    const std::string comment = comments_.emplace_back(kind == 7 ? "/*" + words + "\n// */" : "//" + words);
    return comment + (kind == 7 ? "" : kind == 8 ? "\n" : "\r\n") + space();
  }

  std::mt19937 random_;
  std::vector<std::string> comments_;
};

TEST(JsonEdit, AnyEditGivesTheValueAndAccountsForEachComment) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Typist typist(seed);
    const Json old = typist.value(3), wanted = typist.changed(old);
    const std::string text = typist.typed(old);
    ASSERT_EQ(edit_json_text(text, old).text, text);

    const auto [result, lost] = edit_json_text(text, wanted);
    ASSERT_EQ(nlohmann::json::parse(result, nullptr, true, true), nlohmann::json::parse(wanted.dump())) << text;
    for (const std::string& comment : typist.comments())
      ASSERT_EQ(std::ranges::count(lost, comment), result.find(comment) == std::string::npos ? 1 : 0) << text;
  }
}

}  // namespace
}  // namespace diffdvr::test
