// Server-side apply and the scale subresource of custom objects.

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/api-server/registry/custom_fixture.h"

namespace pinnace::api_server {
namespace {

class CustomApplyTest : public CustomFixture {
 protected:
  // Returns a version whose spec has these properties. Version 1 is the one that is stored.
  static std::string Version(absl::string_view name, absl::string_view properties) {
    return absl::StrCat(
        "{name: ", name, ", served: true, storage: ", name == "v1" ? "true" : "false",
        ", subresources: {scale: {specReplicasPath: .spec.size, ",
        "statusReplicasPath: .status.size}}, schema: {openAPIV3Schema: {type: object, ",
        "properties: {spec: {type: object, properties: {", properties, "}}}}}}");
  }

  // Applies the widget "a" with these further members.
  WriteResult Apply(const std::string& manager, absl::string_view members,
                    const std::string& version = "v1") {
    const std::string yaml = absl::StrCat("{apiVersion: example.com/", version,
                                          ", kind: Widget, metadata: {name: a}, ", members, "}");
    return Commit({.kind = widgets_,
                   .key = {.name = "a"},
                   .action = Write::Apply{WriteJson(ParseFirstYaml(yaml).value().value)},
                   .field_manager = manager,
                   .version = version});
  }
};

TEST_F(CustomApplyTest, ANullIsRefusedUnlessItIsNullableOrDefaulted) {
  Define(Version(
      "v1", "p: {type: string}, q: {type: string, nullable: true}, r: {type: string, default: d}"));
  EXPECT_EQ(ReasonOf(Apply("ann", "spec: {p: null}")), "Invalid");
  EXPECT_EQ(SpecOf(Apply("ann", "spec: {q: null, r: null}").object), R"({"q":null,"r":"d"})");
}

TEST_F(CustomApplyTest, ASpecThatIsNoLongerAppliedGoesWithItsDefaults) {
  Define(Version("v1", "p: {type: string}, r: {type: string, default: d}"));
  EXPECT_EQ(SpecOf(Apply("ann", "spec: {p: x}").object), R"({"p":"x","r":"d"})");
  EXPECT_EQ(Apply("ann", "").object->spec_bytes(), "{}");
}

TEST_F(CustomApplyTest, AMapThatBecomesAtomicIsOwnedWhole) {
  Define(Version("v1", "m: {type: object, additionalProperties: {type: string}}"));
  Apply("ann", "spec: {m: {a: x}}");
  Define(Version(
      "v1",
      "m: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}"));
  EXPECT_EQ(ReasonOf(Apply("bob", "spec: {m: {b: x}}")), "Conflict");
}

TEST_F(CustomApplyTest, ARepeatedApplyChangesNothingEvenIfItsDefaultsCannotBeStored) {
  Define(absl::StrCat(Version("v1", "p: {type: string}"), ",",
                      Version("v2", "p: {type: string}, r: {type: string, default: d}")));
  EXPECT_EQ(Apply("ann", "spec: {p: x}", "v2").effect, WriteResult::Effect::kCreated);
  EXPECT_EQ(Apply("ann", "spec: {p: x}", "v2").effect, WriteResult::Effect::kNone);
}

TEST_F(CustomApplyTest, AnUpdaterHasAnEntryForEachVersion) {
  const std::string properties = "p: {type: string}, q: {type: string}";
  Define(absl::StrCat(Version("v1", properties), ",", Version("v2", properties)));
  Write create = ToCreateWidget("a", R"({"p":"x"})", "v1");
  create.field_manager = "ann";
  Write patch = ToPatch(Must(std::move(create)), R"({"spec": {"q": "x"}})");
  patch.field_manager = "ann";
  const auto patched = Must(std::move(patch))->As<v1::CustomObject>();
  std::vector<std::string> versions;
  for (const auto& entry : patched.metadata().managed_fields()) {
    versions.push_back(entry.api_version());
  }
  EXPECT_THAT(versions, testing::UnorderedElementsAre("example.com/v1", "example.com/v2"));
}

TEST_F(CustomApplyTest, AScaleIsWrittenAtTheDefinitionsPath) {
  Define(Version("v1", "size: {type: integer}"));
  const ObjectPtr made = Apply("ann", "spec: {}").object;
  EXPECT_EQ(ReasonOf(Commit(ToPatch(made, "{}", Subresource::kScale))), "BadRequest");
  EXPECT_EQ(SpecOf(Must(ToPatch(made, R"({"spec": {"replicas": 2}})", Subresource::kScale))),
            R"({"size":2})");

  Write apply = To(made, Write::Apply{R"({"apiVersion": "autoscaling/v1", "kind": "Scale",
      "metadata": {"name": "a"}, "spec": {"replicas": 3}})",
                                      /*force=*/true, Subresource::kScale});
  apply.field_manager = "bob";
  EXPECT_EQ(SpecOf(Must(std::move(apply))), R"({"size":3})");
  EXPECT_EQ(ReasonOf(Apply("ann", "spec: {size: 4}")), "Conflict");
}

}  // namespace
}  // namespace pinnace::api_server
