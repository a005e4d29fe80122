#include "libs/text/unicode.h"

#include <string>

#include <gtest/gtest.h>

namespace pinnace {
namespace {

TEST(UnicodeTest, TheValidPrefixEndsAtTheFirstBadCharacter) {
  const struct {
    std::string name;
    std::string text;
    size_t want;
  } cases[] = {
      {"empty", "", 0},
      {"one to four bytes", "aé€😀", 10},
      {"noncharacters", "\uffff\U0010ffff", 7},
      {"cut short", "a\xe2\x82", 1},
      {"stray continuation", "a\x80", 1},
      {"overlong", "a\xc0\xaf", 1},
      {"surrogate", "a\xed\xa0\x80", 1},
      {"past U+10FFFF", "a\xf4\x90\x80\x80", 1},
  };
  for (const auto& c : cases) EXPECT_EQ(ValidUtf8Prefix(c.text), c.want) << c.name;
}

}  // namespace
}  // namespace pinnace
