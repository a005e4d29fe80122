#include "libs/kinds/custom/conversion_review.h"

#include <string>

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/kinds/custom/serve_definition.h"
#include "pinnace/v1/custom_object.pb.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

TEST(ConversionReviewTest, TakesOnlyTheSameObjectsInTheWantedVersion) {
  const SharedCustomKind custom =
      ServeDefinition(test::ObjectFromText(kinds::kCustomResourceDefinition, R"(
    metadata { name: "rods.example.com" }
    spec {
      group: "example.com" names { plural: "rods" kind: "Rod" } scope: "Cluster"
      versions { name: "v2" served: true schema { open_api_v3_schema {
        type: "object" properties { key: "cm" value { type: "integer" } } } } }
      conversion { strategy: "Webhook" webhook { conversion_review_versions: "v1" } }
    })"));
  const ConversionReview review = {.wanted = custom->versions.front(),
                                   .uid = "7",
                                   .objects = {Object::From(test::FromText<v1::CustomObject>(R"(
        api_version: "example.com/v1" kind: "Rod" plural: "rods" content: '{"m":1}'
        metadata { name: "a" uid: "u" generation: 3 })"))}};
  EXPECT_THAT(review.RequestBody(), testing::HasSubstr(R"("desiredAPIVersion":"example.com/v2")"));

  constexpr char kResponse[] = R"({"apiVersion": "apiextensions.k8s.io/v1",
      "kind": "ConversionReview", "response": {"uid": "7", "result": {"status": "Success"},
      "convertedObjects": [{"apiVersion": "example.com/v2", "kind": "Rod", "cm": 100, "m": 1,
        "metadata": {"name": "a", "uid": "u", "generation": 9, "labels": {"l": "new"}}}]}})";
  EXPECT_EQ(WriteJson(ToJson(*review.ReadResponse(kResponse)->at(0)), kCanonicalJson),
            R"({"apiVersion":"example.com/v2","cm":100,"kind":"Rod",)"
            R"("metadata":{"generation":3,"labels":{"l":"new"},"name":"a","uid":"u"}})");

  const struct {
    std::string from, to, complaint;
  } cases[] = {
      {R"("uid": "7")", R"("uid": "8")", "response.uid"},
      {R"("Success")", R"("Failure", "message": "no ruler")", "no ruler"},
      {"convertedObjects", "objects", "returned 0 objects, expected 1"},
      {"example.com/v2", "example.com/v1", "expected apiVersion"},
      {R"("name": "a")", R"("name": "b")", "metadata.name"},
      {R"("uid": "u")", R"("uid": "v")", "metadata.uid"},
      {R"("new")", R"("not valid")", "metadata.labels"},
      {"]}}", "", "not JSON"},
  };
  for (const auto& c : cases) {
    const auto read = review.ReadResponse(absl::StrReplaceAll(kResponse, {{c.from, c.to}}));
    EXPECT_THAT(std::string(read.status().message()), testing::HasSubstr(c.complaint));
  }
}

}  // namespace
}  // namespace pinnace
