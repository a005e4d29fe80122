#include "services/controller-manager/cleanup/garbage_plan.h"

#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>
#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::controller_manager::garbage_test {
namespace {

// These are parts of an object's metadata. An object's uid is its name.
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

ObjectPtr Thing(const std::string& name, const std::string& metadata = {}) {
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

// What becomes of the first of the objects.
std::string PlanFor(const std::vector<ObjectPtr>& objects) {
  std::map<absl::string_view, const Object*> by_uid;
  ObjectGroups dependents;
  for (const ObjectPtr& object : objects) {
    by_uid[object->uid()] = object.get();
    for (const Owner& owner : object->owners()) dependents.Add(owner.uid, object);
  }
  const auto find = [&](absl::string_view uid) { return by_uid[uid]; };
  const OwnerGraph graph{find, dependents, BuiltInKinds()};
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
      {"no owner", {Thing("x")}, ""},
      {"an owner", {Thing("x", OwnedBy("a")), Thing("a")}, ""},
      {"its owner is gone", {Thing("x", OwnedBy("a"))}, "delete"},
      {"a namesake is no owner", {Thing("x", OwnedBy("a")), Thing("a", "uid: 'other'")}, "delete"},
      {"nor is the uid alone", {Thing("x", OwnedBy("a")), Thing("a", "name: 'other'")}, "delete"},
      {"an owner in another namespace",
       {Thing("x", OwnedBy("a")), Thing("a", "namespace: 'far'")},
       "delete; warn"},
      {"a namespaced owner of a node", {node, Thing("a")}, "; warn"},
      {"one owner of two is gone",
       {Thing("x", OwnedBy("a") + OwnedBy("b")), Thing("b")},
       "forget a"},
      {"an unresolvable owner", {Thing("x", OwnedBy("a") + OwnedByOld("b"))}, ""},
      {"its own finalizer is honoured",
       {Thing("x", OwnedBy("a") + "finalizers: 'orphan'")},
       "delete, orphaning"},
      {"its owner waits", {Thing("x", Blocks("a")), Thing("a", kWaiting)}, "delete"},
      {"and it has dependents",
       {Thing("x", Blocks("a")), Thing("a", kWaiting), Thing("y", OwnedBy("x"))},
       "delete in the foreground"},
      {"but it has another owner",
       {Thing("x", Blocks("a") + OwnedBy("b")), Thing("a", kWaiting), Thing("b")},
       "forget a"},
      {"its owner orphans it", {Thing("x", OwnedBy("a")), Thing("a", kOrphaning)}, "forget a"},
      {"by the uid alone", {Thing("x", OwnedByOld("a")), Thing("a", kOrphaning)}, "forget a"},
      {"it has dependents to orphan", {Thing("x", kOrphaning), Thing("y", OwnedByOld("x"))}, ""},
      {"it has none", {Thing("x", kOrphaning)}, "drop orphan"},
      {"a dependent blocks it", {Thing("x", kWaiting), Thing("y", Blocks("x"))}, ""},
      {"none does", {Thing("x", kWaiting), Thing("y", OwnedBy("x"))}, "drop foregroundDeletion"},
      {"it waits for itself",
       {Thing("x", kWaiting + Blocks("y")), Thing("y", kWaiting + Blocks("x"))},
       "unblock"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(PlanFor(c.objects), c.want);
  }
}

}  // namespace
}  // namespace pinnace::controller_manager::garbage_test
