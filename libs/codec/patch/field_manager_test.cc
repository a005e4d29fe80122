// Patches and applies JSON against a schema that is built by hand, with no message behind it.
#include "libs/codec/patch/field_manager.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <boost/json.hpp>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/codec/patch/strategic_patch.h"
#include "libs/text/yaml.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

Json FromYaml(absl::string_view text) { return ParseFirstYaml(text).value().value; }

SharedSchema WidgetSchema() {
  const SharedSchema number = Schema::Scalar(ValueType::kDouble);
  const SharedSchema text = Schema::Scalar(ValueType::kString);
  const SharedSchema part =
      Schema::Object({.name = "Part"}, {{.name = "id", .schema = text},
                                        {.name = "side", .schema = text, .default_value = "left"},
                                        {.name = "weight", .schema = number}});
  const SharedSchema spec =
      Schema::Object({.name = "WidgetSpec"},
                     {{.name = "parts",
                       .schema = Schema::List(part, ListType::kMap, {"id", "side"}),
                       .patch = {.merge = true, .merge_key = "id"}},
                      {.name = "grid", .schema = Schema::List(Schema::List(number))},
                      {.name = "tags", .schema = Schema::Map(Schema::List(text, ListType::kSet))}});
  return Schema::Object({.name = "Widget", .api_version = "example.com/v2"},
                        {{.name = "spec", .schema = spec}});
}

class HandBuiltSchemaTest : public ::testing::Test {
 protected:
  absl::Status Apply(const std::string& manager, absl::string_view spec) {
    const Json configuration =
        FromYaml(absl::StrCat("{apiVersion: example.com/v2, kind: Widget, spec: ", spec, "}"));
    absl::Status checked =
        CheckConfiguration(*schema_, configuration, [] { return absl::Status(); });
    if (!checked.ok()) return checked;
    Ownership next = ownership_;
    const absl::StatusOr<Json> merged =
        ApplyConfiguration(kind_, widget_, configuration, {.manager = manager}, {}, next);
    if (!merged.ok()) return merged.status();
    widget_ = *merged;
    ownership_ = next;
    return absl::OkStatus();
  }

  const SharedSchema schema_ = WidgetSchema();
  const Json empty_ = boost::json::object();
  const std::vector<std::string> other_versions_ = {"example.com/v1"};
  const ManagedKind kind_ = {.schema = *schema_,
                             .api_version = "example.com/v2",
                             .other_api_versions = other_versions_,
                             .empty_object = empty_};
  Json widget_ = empty_;
  Ownership ownership_;
};

TEST_F(HandBuiltSchemaTest, AStrategicPatchMergesByKey) {
  const Json widget = FromYaml("spec: {parts: [{id: a}, {id: b}], grid: [[1], [2]]}");
  const Json patch = FromYaml("spec: {parts: [{id: b, weight: 0.5}], grid: [[3]]}");
  EXPECT_EQ(ApplyStrategicPatch(*schema_, widget, patch).value(),
            FromYaml("spec: {parts: [{id: a}, {id: b, weight: 0.5}], grid: [[3]]}"));
}

TEST_F(HandBuiltSchemaTest, AppliesMergeAndPrune) {
  ASSERT_TRUE(Apply("first", "{parts: [{id: a}], tags: {size: [big]}, grid: [[1, 2]]}").ok());
  ASSERT_TRUE(Apply("second", "{parts: [{id: b}], tags: {size: [tall]}}").ok());
  EXPECT_EQ(widget_.at("spec"),
            FromYaml("{parts: [{id: a}, {id: b}], tags: {size: [big, tall]}, grid: [[1, 2]]}"));
  ASSERT_TRUE(Apply("first", "{}").ok());
  EXPECT_EQ(widget_.at("spec"), FromYaml("{parts: [{id: b}], tags: {size: [tall]}}"));
}

TEST_F(HandBuiltSchemaTest, AKeyThatIsLeftOutHasItsDefault) {
  ASSERT_TRUE(Apply("first", "{parts: [{id: a, weight: 0.5}]}").ok());
  EXPECT_EQ(Apply("second", "{parts: [{id: a, weight: 1.5}]}").message(),
            R"(Apply failed with 1 conflict: conflict with "first": )"
            R"(.spec.parts[id="a",side="left"].weight)");
  EXPECT_THAT(Apply("first", "{parts: [{id: a}, {id: a, side: left}]}").ToString(),
              testing::HasSubstr("duplicate entries"));
}

TEST_F(HandBuiltSchemaTest, AnEntryKeepsItsVersionIfTheKindHasIt) {
  const struct {
    std::string stored;
    std::string want;
  } cases[] = {{"example.com/v1", "example.com/v1"}, {"example.com/v9", "example.com/v2"}};
  for (const auto& c : cases) {
    v1::ObjectMeta metadata;
    v1::ManagedFieldsEntry& entry = *metadata.add_managed_fields();
    entry.set_operation("Update");
    entry.set_api_version(c.stored);
    entry.set_fields_type("FieldsV1");
    entry.mutable_fields_v1()->set_raw(R"({"f:spec":{"f:grid":{}}})");
    ownership_ = Ownership::Read(kind_, metadata).value();

    ASSERT_TRUE(Apply("first", "{parts: [{id: a}]}").ok());
    ownership_.Write(metadata);
    EXPECT_EQ(metadata.managed_fields(0).api_version(), "example.com/v2");
    EXPECT_EQ(metadata.managed_fields(1).api_version(), c.want);
  }
}

}  // namespace
}  // namespace pinnace
