#include "libs/apply/rehearsal.h"

#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/apply/dry_run.h"
#include "libs/object/encode.h"
#include "pinnace/v1/meta.pb.h"
#include "tests/support/widget_manifests.h"

namespace pinnace {
namespace {

// Returns a Widget whose definition came with it.
Manifest WidgetManifest(const std::string& body, absl::string_view version = "v1") {
  const std::string text = test::WidgetYaml(body, version) + test::WidgetDefinitionYaml();
  return std::move(ReadManifests(text, "f").value().front());
}

ObjectPtr StoredWidget(const std::string& body) {
  const Manifest manifest = WidgetManifest(body);
  MutableMetadataOf(*manifest.message).set_namespace_("default");
  MutableMetadataOf(*manifest.message).set_resource_version("7");
  return Object::From(*manifest.message);
}

std::string DescribeRehearsed(const WriteResult& result) {
  if (!result.status.ok()) return std::string(result.status.message());
  if (result.effect == WriteResult::Effect::kNone) return "unchanged";
  return result.effect == WriteResult::Effect::kCreated ? "created" : "updated";
}

TEST(RehearsalTest, JudgesAnObjectByTheNewDefinition) {
  const struct {
    std::string name;
    std::string stored;
    std::string applied;
    std::string want;
    std::string version = "v1";
  } cases[] = {
      {"a new object gets defaults before the rules run", "", "spec: {}", "created"},
      {"a rule refuses it", "", "spec: {replicas: 11}", "too many replicas"},
      {"nothing changes", "spec: {replicas: 2}", "spec: {replicas: 2}", "unchanged"},
      {"in another version", "spec: {replicas: 2}", "spec: {replicas: 2}", "unchanged", "v1beta1"},
      {"a field changes", "spec: {replicas: 2}", "spec: {replicas: 3}", "updated"},
      {"a transition rule", "spec: {colour: red}", "spec: {colour: blue}", "is immutable"},
      {"a stored field is merged", "spec: {replicas: 11}", "spec: {colour: red}", "too many"},
      {"an unchanged fault is spared", "spec: {limits: {cpu: 0}}", "spec: {replicas: 2}",
       "updated"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Manifest manifest = WidgetManifest(c.applied, c.version);
    const Write write = {.kind = manifest.kind,
                         .key = {"default", "a"},
                         .action = Write::Apply{WriteJson(manifest.json), /*force=*/true},
                         .field_manager = "test"};
    const ObjectPtr stored = c.stored.empty() ? nullptr : StoredWidget(c.stored);
    EXPECT_THAT(DescribeRehearsed(Rehearse(manifest, write, stored)), testing::HasSubstr(c.want));
  }
}

TEST(RehearsalTest, ACustomObjectGoesInALaterBatchThanADefinition) {
  const Write widget = {.kind = WidgetManifest("").kind};
  const Write definition = {.kind = &kinds::kCustomResourceDefinition};
  const Write pod = {.kind = &kinds::kPod};
  EXPECT_EQ(CountWritesOfFirstBatch({definition, pod, widget, pod}), 2);
  EXPECT_EQ(CountWritesOfFirstBatch({definition, pod}), 0);
  EXPECT_EQ(CountWritesOfFirstBatch({pod, widget}), 0);
}

}  // namespace
}  // namespace pinnace
