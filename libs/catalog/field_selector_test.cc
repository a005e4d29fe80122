#include "libs/catalog/field_selector.h"

#include <string>

#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

TEST(FieldSelectorTest, ReadsFieldsFromTheBytes) {
  const ObjectPtr pod = Object::From(
      test::MakePod("web", {}, R"(spec { node_name: "a,b" } status { phase: "Running" })"));
  const struct {
    const char *text, *want;
  } cases[] = {
      {"metadata.name=web,status.phase==Running", "yes"},
      {"spec.nodeName!=", "yes"},
      {R"(spec.nodeName=a\,b)", "yes"},
      {"spec.hostNetwork=false", "yes"},
      {"metadata.namespace!=default", "no"},
      {"spec.priority=0", "refused"},
      {"metadata.name", "refused"},
      {"metadata.name=a=b", "refused"},
  };
  const KindVersion& pods = BuiltInCatalog().StorageVersionOf(kinds::kPod);
  for (const auto& row : cases) {
    const absl::StatusOr<FieldSelector> selector = FieldSelector::Parse(pods, row.text);
    std::string outcome = "refused";
    if (selector.ok()) outcome = selector->Matches(*pod) ? "yes" : "no";
    EXPECT_EQ(outcome, row.want) << row.text;
  }
}

}  // namespace
}  // namespace pinnace
