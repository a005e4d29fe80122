#include "services/controller-manager/cleanup/namespace_plan.h"

#include <string>
#include <vector>

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "libs/object/conditions.h"
#include "tests/support/builders.h"
#include "tests/support/custom_builders.h"

namespace pinnace::controller_manager::namespace_test {
namespace {

constexpr absl::Time kNow = absl::FromUnixSeconds(1000);

NamespacePlan PlanFor(const v1::Namespace& ns, const std::vector<ObjectPtr>& contents) {
  ObjectTable others;
  ObjectTable pods;
  for (const ObjectPtr& object : contents) {
    ObjectTable& table = &object->kind() == &kinds::kPod ? pods : others;
    table.Put(object);
  }
  return PlanNamespaceDeletion(*Object::From(ns), {&others, &pods}, kNow);
}

// Describes what the plan deletes, or else the messages of the conditions that are True.
std::string Describe(const NamespacePlan& plan) {
  std::vector<std::string> words;
  for (const ObjectPtr& object : plan.remove) words.push_back("delete " + object->key().name);
  const v1::NamespaceStatus status = plan.status.value_or(v1::NamespaceStatus());
  for (const v1::NamespaceCondition& condition : status.conditions()) {
    if (condition.status() == kTrue) words.push_back(condition.message());
  }
  return absl::StrJoin(words, "; ");
}

TEST(NamespacePlanTest, DeletesPodsFirstAndSaysWhatItWaitsFor) {
  const auto pod = [](absl::string_view more) {
    return Object::From(test::MakePod("a", {}, more));
  };
  const auto set = [](absl::string_view more) {
    return Object::From(test::MakeReplicaSet("web", 1, more));
  };
  const auto held_by = [](const std::string& finalizer) {
    return "metadata { deletion_timestamp { seconds: 1 } finalizers: '" + finalizer + "' }";
  };
  const struct {
    std::string name;
    std::vector<ObjectPtr> contents;
    std::string want;
  } cases[] = {
      {"pods first", {set(""), pod("")}, "delete a"},
      {"the rest waits for them",
       {set(""), pod("metadata { deletion_timestamp { seconds: 1 } }")},
       "Some resources are remaining: pods. has 1 resource instances"},
      {"but not for another namespace's",
       {set(""), pod("metadata { namespace: 'other' }")},
       "delete web"},
      {"a finalizer",
       {set(held_by("a.b/hold"))},
       "Some resources are remaining: replicasets.apps has 1 resource instances; Some content in "
       "the namespace has finalizers remaining: a.b/hold in 1 resource instances"},
      {"a custom object",
       {Object::From(test::MakeCustom(test::CustomKindNamed("Widget"), "w", held_by("a.b/hold")))},
       "Some resources are remaining: widgets.example.com has 1 resource instances; Some content "
       "in the namespace has finalizers remaining: a.b/hold in 1 resource instances"},
      {"a wait for dependents is cut short", {set(held_by("foregroundDeletion"))}, "delete web"},
  };
  const auto ns = test::FromText<v1::Namespace>("metadata { name: 'default' }");
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const NamespacePlan plan = PlanFor(ns, c.contents);
    EXPECT_EQ(Describe(plan), c.want);
    EXPECT_FALSE(plan.empty);
  }
}

TEST(NamespacePlanTest, IsEmptyOnlyOnceItsStatusSaysSo) {
  auto ns = test::FromText<v1::Namespace>("metadata { name: 'default' }");
  const NamespacePlan first = PlanFor(ns, {});
  EXPECT_FALSE(first.empty);
  *ns.mutable_status() = first.status.value_or(v1::NamespaceStatus());
  EXPECT_TRUE(PlanFor(ns, {}).empty);
}

}  // namespace
}  // namespace pinnace::controller_manager::namespace_test
