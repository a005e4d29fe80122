#include "services/controller-manager/claims/claim_plan.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"
#include "services/controller-manager/workloads/plan_fixture.h"

namespace pinnace::controller_manager {
namespace {

using test::FromText;
using test::MakePod;

ObjectPtr UserOn(const std::string& node, const std::string& state) {
  v1::Pod pod = MakePod("on-" + node, {}, state);
  pod.mutable_spec()->set_node_name(node);
  return Object::From(pod);
}

// Describes the claim as the write leaves it.
std::string ClaimAfter(const std::optional<Write>& write) {
  if (!write) return "unchanged";
  const auto claim = BodyOf<v1::PersistentVolumeClaim>(*write);
  if (WritesStatus(*write)) return claim.status().phase();
  const ObjectPtr object = Object::From(claim);
  return absl::StrCat(object->HasFinalizer(kClaimProtectionFinalizer) ? "protected" : "unprotected",
                      " on ", object->Annotation(kClaimNodeAnnotation).value_or("no node"));
}

TEST(ClaimPlanTest, AssignsBindsAndProtects) {
  const std::string is_protected = R"(metadata { finalizers: "kubernetes.io/pvc-protection" })";
  const std::string assigned =
      is_protected + R"(metadata { annotations { key: "pinnace.dev/node" value: "a" } })";
  const std::string bound = assigned + R"(status { phase: "Bound" })";
  const struct {
    std::string name, claim;
    std::vector<ObjectPtr> users;
    std::string want;
  } cases[] = {
      {"unused", is_protected, {}, "unchanged"},
      {"first used", is_protected, {UserOn("a", kPendingPod)}, "protected on a"},
      {"used and left at once", is_protected, {UserOn("a", kFailedPod)}, "protected on a"},
      {"a live user comes first",
       is_protected,
       {UserOn("a", kFailedPod), UserOn("b", kReadyPod)},
       "protected on b"},
      {"assigned", assigned, {}, "Bound"},
      {"bound for good", bound, {UserOn("b", kReadyPod)}, "unchanged"},
      {"its finalizer was removed", "", {}, "protected on no node"},
      {"deleted in use", bound + kBeingDeleted, {UserOn("a", kReadyPod)}, "unchanged"},
      {"deleted under an ended pod", bound + kBeingDeleted, {UserOn("a", kFailedPod)}, "unchanged"},
      {"deleted and unused", bound + kBeingDeleted, {}, "unprotected on a"},
      {"deleted and held by another", kBeingDeleted, {}, "unchanged"},
  };
  for (const auto& c : cases) {
    const ObjectPtr claim = Object::From(FromText<v1::PersistentVolumeClaim>(c.claim));
    EXPECT_EQ(ClaimAfter(PlanClaim(*claim, c.users)), c.want) << c.name;
  }
}

}  // namespace
}  // namespace pinnace::controller_manager
