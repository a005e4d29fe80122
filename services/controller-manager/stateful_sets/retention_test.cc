#include "services/controller-manager/stateful_sets/retention.h"

#include <string>

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <gtest/gtest.h>

#include "services/controller-manager/workloads/plan_fixture.h"

namespace pinnace::controller_manager {
namespace {

using test::FromText;
using test::MakePod;

// Owners are written by their uids, with a "!" after the controller's. "set" and "old-set" are the
// StatefulSet and an earlier namesake, and likewise "pod" and "old-pod".
v1::ObjectMeta OwnedBy(absl::string_view owners) {
  v1::ObjectMeta claim;
  for (absl::string_view uid : absl::StrSplit(owners, ' ', absl::SkipEmpty())) {
    v1::OwnerReference& owner = *claim.add_owner_references();
    owner.set_controller(absl::ConsumeSuffix(&uid, "!"));
    owner.set_uid(std::string(uid));
    absl::ConsumePrefix(&uid, "old-");
    owner.set_api_version(uid == "set" ? "apps/v1" : "v1");
    owner.set_kind(uid == "set" ? "StatefulSet" : "Pod");
    owner.set_name(std::string(uid));
  }
  return claim;
}

std::string OwnersOf(const v1::ObjectMeta& claim) {
  return absl::StrJoin(claim.owner_references(), " ", [](std::string* out, const auto& owner) {
    absl::StrAppend(out, owner.uid(), owner.controller() ? "!" : "");
  });
}

TEST(ClaimRetentionTest, GivesAClaimTheOwnersOfThePolicy) {
  const ObjectPtr set =
      Object::From(FromText<v1::StatefulSet>(R"(metadata { name: "set" uid: "set" })"));
  const ObjectPtr pod = Object::From(MakePod("pod", {}, R"(metadata { uid: "pod" })"));
  const struct {
    std::string name, when_deleted, when_scaled;
    bool condemned;
    std::string owners, want;
    bool want_conflict = false;
  } cases[] = {
      {"retained", "Retain", "Retain", true, "", ""},
      {"the set as a plain owner", "Retain", "Retain", false, "other set", "other"},
      {"the pod as a plain owner", "Retain", "Retain", false, "pod other!", "other!"},
      {"no longer to be deleted", "Retain", "Retain", false, "set!", ""},
      {"goes with the set", "Delete", "Retain", true, "other", "other set!"},
      {"a plain owner becomes the controller", "Delete", "Retain", false, "set", "set!"},
      {"as it should be", "Delete", "Delete", false, "set! other", "set! other"},
      {"scaled down", "Delete", "Delete", true, "set!", "pod!"},
      {"scaled up again", "Retain", "Delete", false, "pod!", ""},
      {"controlled by another", "Delete", "Delete", true, "other! set", "other!", true},
      {"of an earlier set", "Delete", "Retain", false, "old-set", "old-set", true},
      {"of an earlier pod", "Retain", "Delete", true, "old-pod! set", "old-pod! set", true},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    v1::StatefulSetPersistentVolumeClaimRetentionPolicy policy;
    policy.set_when_deleted(c.when_deleted);
    policy.set_when_scaled(c.when_scaled);
    const ClaimRetention retention{policy, *set, "pod", pod.get(), c.condemned};
    v1::ObjectMeta claim = OwnedBy(c.owners);
    EXPECT_EQ(retention.Conflicts(claim), c.want_conflict);
    EXPECT_EQ(retention.Apply(claim), c.owners != c.want);
    EXPECT_EQ(OwnersOf(claim), c.want);
  }
}

}  // namespace
}  // namespace pinnace::controller_manager
