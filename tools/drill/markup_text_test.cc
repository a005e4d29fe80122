#include "tools/drill/markup_text.h"

#include <gtest/gtest.h>

namespace pinnace::drill {
namespace {

TEST(MarkupTextTest, LeavesOnlyWhatXmlAndHtmlAllow) {
  const struct {
    std::string name;
    std::string text;
    std::string want;
  } cases[] = {
      {"ordinary text", "a\t<é>\n\U0001f600\ufffd", "a\t<é>\n\U0001f600\ufffd"},
      {"controls", std::string("\0\r\x1b", 3), R"(\x00\x0d\x1b)"},
      {"the end of the first plane", "\ufffe\uffff", R"(\ufffe\uffff)"},
      {"the block of noncharacters", "\ufdcf\ufdd0", "\ufdcf\\ufdd0"},
      {"the end of the last plane", "\U0010ffff", R"(\U0010ffff)"},
      {"a surrogate", "\xed\xa0\x80", "\ufffd\ufffd\ufffd"},
      {"half a character", "a\xe2", "a\ufffd"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(MarkupText(row.text), row.want);
  }
}

}  // namespace
}  // namespace pinnace::drill
