#include "libs/object/selector.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "libs/base/random.h"

namespace pinnace {
namespace {

// Returns whether the selector `text` matches: "yes", "no", or "refused" if it does not parse.
std::string Outcome(absl::string_view text, const Labels& labels) {
  const absl::StatusOr<Selector> selector = Selector::Parse(text);
  if (!selector.ok()) return "refused";
  return selector->Matches(labels) ? "yes" : "no";
}

TEST(SelectorTest, ReadsKubectlsSyntax) {
  const Labels labels({{"app", "web"}, {"size", "12"}, {"empty", ""}});
  const struct {
    const char *text, *want;
  } cases[] = {
      {"", "yes"},
      {"app=web", "yes"},
      {" app == db ", "no"},
      {"tier!=db", "yes"},
      {"app in (db, web)", "yes"},
      {"app notin (web)", "no"},
      {"app,!tier", "yes"},
      {"size>9,size<13", "yes"},
      {"app>1", "no"},
      {"empty=", "yes"},
      {"empty in ()", "yes"},
      {"app=web,", "refused"},
      {"app in web", "refused"},
      {"a b", "refused"},
      {"!app=web", "refused"},
      {"size>x", "refused"},
      {"-a=b", "refused"},
      {"a=b c", "refused"},
  };
  for (const auto& row : cases) EXPECT_EQ(Outcome(row.text, labels), row.want) << row.text;
}

TEST(SelectorTest, SurvivesItsOwnSpelling) {
  const char* operators[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  const char* words[] = {"in", "notin", "a", "7", "x.y/z", ""};
  Random random(1);
  for (int i = 0; i < 3000; ++i) {
    std::vector<Requirement> requirements;
    for (int j = 0; j < 6; ++j) {
      std::vector<std::string> values(random.Below(3));
      for (std::string& value : values) value = words[random.Below(6)];
      const auto& op = operators[random.Below(6)];
      const auto& key = words[random.Below(6)];
      const auto made = Requirement::Make(key, op, values);
      if (made.ok()) requirements.push_back(*made);
    }
    const Selector selector(requirements);
    const absl::StatusOr<Selector> again = Selector::Parse(selector.ToString());
    ASSERT_TRUE(again.ok() && *again == selector) << selector.ToString();
  }
}

}  // namespace
}  // namespace pinnace
