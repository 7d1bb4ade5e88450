#include "core/utf8.hpp"

#include <gtest/gtest.h>

namespace diffdvr {
namespace {

TEST(Utf8, TellsTextFromOtherBytes) {
  EXPECT_TRUE(is_utf8("Schädel 頭 😀"));
  for (const char* bytes : {"\xe4", "\xc0\xbc", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe9\xa0"})
    EXPECT_FALSE(is_utf8(bytes));
}

TEST(Utf8, CountsAndCutsByCharacters) {
  EXPECT_EQ(count_characters("aä頭😀"), 4);
  EXPECT_EQ(count_characters("\xe9\xa0z"), 3);
  EXPECT_EQ(whole_characters("aä頭😀", 5), "aä");
  EXPECT_EQ(whole_characters("aä頭😀", 6), "aä頭");
  std::string_view text = "😀!";
  EXPECT_EQ(take_character(text).code, U'😀');
  EXPECT_EQ(text, "!");
}

}  // namespace
}  // namespace diffdvr
