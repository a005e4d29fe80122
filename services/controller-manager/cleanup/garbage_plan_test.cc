#include "services/controller-manager/cleanup/garbage_plan.h"

#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "tests/support/builders.h"
#include "tests/support/custom_builders.h"

namespace pinnace::controller_manager::garbage_test {
namespace {

// Pieces of an object's metadata, in text format. An object's uid is its name.
const std::string kOrphaning = "deletion_timestamp { seconds: 1 } finalizers: 'orphan' ";
const std::string kWaiting = "deletion_timestamp { seconds: 1 } finalizers: 'foregroundDeletion' ";

std::string OwnedBy(absl::string_view name, absl::string_view more = {},
                    absl::string_view api_version = "v1") {
  return absl::Substitute(
      R"(owner_references { api_version: "$0" kind: "Pod" name: "$1" uid: "$1" $2 } )", api_version,
      name, more);
}

std::string Blocks(absl::string_view name) { return OwnedBy(name, "block_owner_deletion: true"); }
std::string OwnedByOld(absl::string_view name) { return OwnedBy(name, "", "v1beta3"); }

ObjectPtr PodWith(const std::string& name, const std::string& metadata = {}) {
  v1::Pod pod = test::MakePod(name);
  pod.mutable_metadata()->set_uid(name);
  test::MergeText(metadata, *pod.mutable_metadata());
  return Object::From(pod);
}

std::string Describe(const GarbagePlan& plan) {
  switch (plan.action) {
    case GarbagePlan::Action::kNone:
      return "";
    case GarbagePlan::Action::kDelete:
      if (plan.propagation == Propagation::kOrphan) return "delete, orphaning";
      return plan.propagation == Propagation::kForeground ? "delete in the foreground" : "delete";
    case GarbagePlan::Action::kDropOwners:
      return "forget " + absl::StrJoin(plan.owner_uids, " ");
    case GarbagePlan::Action::kUnblockOwners:
      return "unblock";
    case GarbagePlan::Action::kDropFinalizer:
      return absl::StrCat("drop ", plan.finalizer);
  }
  return "";
}

// Describes the plan for the first of the objects, in a collector that has seen `removed` go.
std::string PlanFor(const std::vector<ObjectPtr>& objects, const ObjectPtr& removed = nullptr) {
  std::map<absl::string_view, const Object*> by_uid;
  ObjectGroups dependents;
  KnownKinds known_kinds;
  for (const ObjectPtr& object : objects) {
    by_uid[object->uid()] = object.get();
    for (const Owner& owner : object->owners()) dependents.Add(owner.uid, object);
    if (&object->kind() == &kinds::kCustomResourceDefinition) known_kinds.Update(nullptr, object);
  }
  VirtualTime time;
  RemovedOwners removed_owners(time.environment(), dependents);
  if (removed) removed_owners.Add(*removed);
  const auto find = [&](absl::string_view uid) { return by_uid[uid]; };
  const OwnerGraph graph{find, dependents, known_kinds, removed_owners};
  const bool misplaced = !OwnersInOtherNamespaces(*objects[0], graph).empty();
  return Describe(PlanGarbage(*objects[0], graph)) + (misplaced ? "; warn" : "");
}

TEST(GarbagePlanTest, FollowsOwnersAndFinalizers) {
  const ObjectPtr node = Object::From(test::MakeNode("n", {}, "metadata { " + OwnedBy("a") + "}"));
  const struct {
    std::string name;
    std::vector<ObjectPtr> objects;
    std::string want;
  } cases[] = {
      {"no owner", {PodWith("x")}, ""},
      {"an owner", {PodWith("x", OwnedBy("a")), PodWith("a")}, ""},
      {"its owner is gone", {PodWith("x", OwnedBy("a"))}, "delete"},
      {"a namesake is no owner",
       {PodWith("x", OwnedBy("a")), PodWith("a", "uid: 'other'")},
       "delete"},
      {"nor is the uid alone",
       {PodWith("x", OwnedBy("a")), PodWith("a", "name: 'other'")},
       "delete"},
      {"an owner in another namespace",
       {PodWith("x", OwnedBy("a")), PodWith("a", "namespace: 'far'")},
       "delete; warn"},
      {"a namespaced owner of a node", {node, PodWith("a")}, "; warn"},
      {"one owner of two is gone",
       {PodWith("x", OwnedBy("a") + OwnedBy("b")), PodWith("b")},
       "forget a"},
      {"an unresolvable owner", {PodWith("x", OwnedBy("a") + OwnedByOld("b"))}, ""},
      {"its own finalizer is honoured",
       {PodWith("x", OwnedBy("a") + "finalizers: 'orphan'")},
       "delete, orphaning"},
      {"its owner waits", {PodWith("x", Blocks("a")), PodWith("a", kWaiting)}, "delete"},
      {"and it has dependents",
       {PodWith("x", Blocks("a")), PodWith("a", kWaiting), PodWith("y", OwnedBy("x"))},
       "delete in the foreground"},
      {"but it has another owner",
       {PodWith("x", Blocks("a") + OwnedBy("b")), PodWith("a", kWaiting), PodWith("b")},
       "forget a"},
      {"its owner orphans it", {PodWith("x", OwnedBy("a")), PodWith("a", kOrphaning)}, "forget a"},
      {"by the uid alone", {PodWith("x", OwnedByOld("a")), PodWith("a", kOrphaning)}, "forget a"},
      {"it has dependents to orphan",
       {PodWith("x", kOrphaning), PodWith("y", OwnedByOld("x"))},
       ""},
      {"it has none", {PodWith("x", kOrphaning)}, "drop orphan"},
      {"a dependent blocks it", {PodWith("x", kWaiting), PodWith("y", Blocks("x"))}, ""},
      {"none does",
       {PodWith("x", kWaiting), PodWith("y", OwnedBy("x"))},
       "drop foregroundDeletion"},
      {"it waits for itself",
       {PodWith("x", kWaiting + Blocks("y")), PodWith("y", kWaiting + Blocks("x"))},
       "unblock"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(PlanFor(c.objects), c.want);
  }
}

// Returns a reference to the Widget "w".
std::string OwnedByWidget(absl::string_view api_version = "example.com/v1") {
  return absl::Substitute(
      R"(owner_references { api_version: "$0" kind: "Widget" name: "w" uid: "w" } )", api_version);
}

ObjectPtr WidgetWith(const std::string& metadata = {}, bool namespaced = true) {
  return Object::From(test::MakeCustom(test::CustomKindNamed("Widget", namespaced), "w",
                                       "metadata { uid: 'w' " + metadata + "}"));
}

ObjectPtr DefinitionOfWidgets(bool namespaced = true) {
  return test::Established(test::MakeDefinition(test::CustomKindNamed("Widget", namespaced),
                                                {{"v1"}, {"v2"}, {"v3", /*served=*/false}}));
}

TEST(GarbagePlanTest, TellsAnUnknownOwnerFromOneThatIsGone) {
  const ObjectPtr defined = DefinitionOfWidgets();
  const ObjectPtr defined_for_cluster = DefinitionOfWidgets(/*namespaced=*/false);
  const ObjectPtr widget = WidgetWith();
  const ObjectPtr cluster_widget = WidgetWith("", /*namespaced=*/false);
  const ObjectPtr pod = PodWith("x", OwnedByWidget());
  const ObjectPtr pod_by_v2 = PodWith("x", OwnedByWidget("example.com/v2"));
  const ObjectPtr pod_by_v3 = PodWith("x", OwnedByWidget("example.com/v3"));
  const ObjectPtr node =
      Object::From(test::MakeNode("n", {}, "metadata { " + OwnedByWidget() + "}"));
  const struct {
    std::string name;
    std::vector<ObjectPtr> objects;
    ObjectPtr removed;
    std::string want;
  } cases[] = {
      {"a custom owner", {pod, widget, defined}, nullptr, ""},
      {"it is gone", {pod, defined}, nullptr, "delete"},
      {"in another version", {pod_by_v2, widget, defined}, nullptr, ""},
      {"gone in another version", {pod_by_v2, defined}, nullptr, "delete"},
      {"in a version that is not served", {pod_by_v3, defined}, widget, ""},
      {"its kind is not defined", {pod}, nullptr, ""},
      {"it is left over from a definition", {pod, widget}, nullptr, ""},
      {"from one of another scope", {pod, widget, defined_for_cluster}, nullptr, ""},
      {"it went with its definition", {pod}, widget, "delete"},
      {"and is back from a snapshot", {pod, widget, defined}, widget, ""},
      {"the reference names another group",
       {PodWith("x", OwnedByWidget("example.org/v1"))},
       widget,
       ""},
      {"a cluster-scoped owner", {pod, cluster_widget, defined_for_cluster}, nullptr, ""},
      {"of a node, and gone", {node, defined_for_cluster}, nullptr, "delete"},
      {"a namespaced owner of a node", {node}, widget, ""},
      {"it waits", {pod, WidgetWith(kWaiting), defined}, nullptr, "delete"},
      {"it orphans", {pod_by_v3, WidgetWith(kOrphaning), defined}, nullptr, "forget w"},
      {"a custom dependent", {WidgetWith(OwnedBy("a")), defined}, nullptr, "delete"},
      {"a left-over dependent", {WidgetWith(OwnedBy("a"))}, nullptr, ""},
      {"a custom dependent blocks",
       {PodWith("a", kWaiting), WidgetWith(Blocks("a")), defined},
       nullptr,
       ""},
      {"a left-over does not",
       {PodWith("a", kWaiting), WidgetWith(Blocks("a"))},
       nullptr,
       "drop foregroundDeletion"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(PlanFor(c.objects, c.removed), c.want);
  }
}

TEST(RemovedOwnersTest, RemembersAnOwnerForAWhileAndThenWhileItHasDependents) {
  VirtualTime time;
  ObjectGroups dependents;
  RemovedOwners removed(time.environment(), dependents);
  removed.Add(*WidgetWith());
  time.RunFor(absl::Seconds(29));
  const ObjectPtr late = PodWith("x", OwnedByWidget());
  dependents.Add("w", late);
  time.RunFor(absl::Hours(1));
  EXPECT_NE(removed.KindOf("w"), nullptr);
  dependents.Remove("w", late);
  time.RunFor(absl::Seconds(30));
  EXPECT_EQ(removed.KindOf("w"), nullptr);
}

}  // namespace
}  // namespace pinnace::controller_manager::garbage_test
