#include "libs/object/object.h"

#include <gtest/gtest.h>

#include "libs/object/times.h"
#include "libs/object/wire.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::FromText;
using test::MakePod;

TEST(ObjectTest, IndexesItsMetadata) {
  const ObjectPtr pod = Object::From(MakePod("web", {{"b", "2"}, {"a", "1"}}, R"(
      metadata { resource_version: "42" finalizers: "x/y" annotations { key: "k" value: "v" }
                 owner_references { name: "other" }
                 owner_references { name: "set" controller: true } }
      spec { node_name: "n" })"));
  EXPECT_EQ(pod->key().ToString(), "default/web");
  EXPECT_EQ(pod->revision(), 42);
  EXPECT_EQ(pod->labels().Find("b"), "2");
  EXPECT_EQ(pod->controller()->name, "set");
  EXPECT_EQ(pod->Annotation("k"), "v");
  EXPECT_EQ(pod->node_name(), "n");
  EXPECT_TRUE(pod->HasFinalizer("x/y"));
  EXPECT_FALSE(pod->terminating());
}

TEST(WireTest, ASpliceEqualsTheEncodingOfTheChange) {
  v1::Pod pod = MakePod("web", {}, R"(spec { scheduler_name: "s" } status { phase: "Pending" })");
  const std::string bound =
      wire::Set(Encode(pod), {kSpecField, v1::PodSpec::kNodeNameFieldNumber}, "n");
  pod.mutable_spec()->set_node_name("n");
  EXPECT_EQ(bound, Encode(pod));
}

TEST(EncodeTest, ObjectsThatMeanTheSameEncodeTheSame) {
  auto loose = FromText<v1::Pod>(R"(
      metadata { creation_timestamp {} } status { start_time { seconds: 5 nanos: 7 } }
      spec { security_context {} overhead { key: "cpu" value { value: "0.5" } }
             containers { name: "a" resources {} } })");
  Normalize(loose);
  EXPECT_EQ(Encode(loose), Encode(FromText<v1::Pod>(R"(
      status { start_time { seconds: 5 } }
      spec { security_context {} overhead { key: "cpu" value { value: "500m" } }
             containers { name: "a" } })")));
}

TEST(EncodeTest, RefusesBytesThatAreNotTheMessage) {
  v1::Pod pod;
  EXPECT_FALSE(DecodeNormalized("\x0a\x7f", pod).ok());              // Cut short.
  EXPECT_FALSE(DecodeNormalized("\x08\x01", pod).ok());              // A number for the metadata.
  EXPECT_FALSE(DecodeNormalized("\x0a\x03\x0a\x01\xff", pod).ok());  // A name that is not UTF-8.
}

TEST(FormatAgeTest, MatchesKubectl) {
  for (const auto& [seconds, want] : {std::pair{-5, "<invalid>"},
                                      {119, "119s"},
                                      {120, "2m"},
                                      {200, "3m20s"},
                                      {10'799, "179m"},
                                      {11'000, "3h3m"},
                                      {180'000, "2d2h"},
                                      {70'000'000, "2y80d"}}) {
    EXPECT_EQ(FormatAge(absl::Seconds(seconds)), want);
  }
}

}  // namespace
}  // namespace pinnace
