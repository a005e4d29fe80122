#include "services/controller-manager/shared/trimming.h"

#include <string>

#include <gtest/gtest.h>

#include "tests/support/custom_builders.h"

namespace pinnace::controller_manager::trimming_test {
namespace {

ObjectPtr Widget(const std::string& more) {
  return Object::From(test::MakeCustom(test::CustomKindNamed("Widget"), "a", more));
}

TEST(TrimmingTest, KeepsWhatCouldBeTheReplicas) {
  const struct {
    std::string content, want;
  } cases[] = {
      {R"({"data":{"size":1}})", "{}"},
      {R"({"spec":"text"})", R"({"spec":{}})"},
      {R"({"spec":{"a":0,"b":"1","c":1.5,"d":null}})", R"({"spec":{"a":0}})"},
      {R"({"spec":{"empty":{"a":true},"list":[{"a":1}],"pool":{"size":3}}})",
       R"({"spec":{"pool":{"size":3}}})"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.content);
    EXPECT_EQ(TrimForCache(Widget("content: '" + c.content + "'"))->spec_bytes(), c.want);
  }
}

TEST(TrimmingTest, KeepsTheMetadataThatTheCollectorReads) {
  const std::string needed = R"(metadata { uid: "1" finalizers: "orphan" generation: 2
      owner_references { uid: "2" } deletion_timestamp { seconds: 1 } } )";
  const std::string unused = R"(status: '{"ready":true}' metadata { managed_fields { manager: "m" }
      labels { key: "a" value: "b" } annotations { key: "c" value: "d" } })";
  EXPECT_EQ(TrimForCache(Widget(needed + unused))->bytes(), Widget(needed)->bytes());
}

}  // namespace
}  // namespace pinnace::controller_manager::trimming_test
