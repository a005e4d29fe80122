#include "services/controller-manager/stateful_sets/stateful_plan.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "services/controller-manager/stateful_sets/identity.h"
#include "services/controller-manager/workloads/plan_fixture.h"

namespace pinnace::controller_manager {
namespace {

using test::FromText;
using test::MakePod;

const std::string kParallel = R"(spec { pod_management_policy: "Parallel" })";
const std::string kWithClaims = R"(spec { volume_claim_templates { metadata { name: "data" } } })";

struct SetPod {
  int ordinal;
  std::string revision = "new";  // Or "old".
  std::string state = kReadyPod;
};

// A set of three replicas that is being updated from the revision "web-old" to "web-new".
class StatefulFixture : public PlanFixture {
 public:
  StatefulFixture(const std::string& more, const std::vector<SetPod>& pods)
      : StatefulFixture(WorkloadWith<v1::StatefulSet>("app:2", R"(spec { replicas: 3 } status {
                current_revision: "web-old" update_revision: "web-new" })" +
                                                                   more),
                        pods) {}

 private:
  StatefulFixture(const v1::StatefulSet& set, const std::vector<SetPod>& pods) : PlanFixture(set) {
    AddOwned(RevisionWith("old", "app:1", 1));
    AddOwned(RevisionWith("new", "app:2", 2));
    for (const SetPod& set_pod : pods) {
      v1::Pod pod = MakePod("", {{kRevisionHashLabel, "web-" + set_pod.revision}}, set_pod.state);
      SetIdentity(set, set_pod.ordinal, pod);
      AddOwned(pod);
    }
  }
};

// Describes the plan. A new pod is shown with its image.
std::string StatefulSteps(const WorkloadPlan& plan) {
  return StepsOf(plan, [](const Write& write) {
    if (write.kind != &kinds::kPod || !std::holds_alternative<Write::Create>(write.action)) {
      return write.key.name;
    }
    return absl::StrCat(write.key.name, " ", BodyOf<v1::Pod>(write).spec().containers(0).image());
  });
}

TEST(StatefulPlanTest, CreatesDeletesAndUpdatesInOrder) {
  const std::string one = "spec { replicas: 1 }";
  const std::string no_partition = R"(spec { update_strategy { type: "RollingUpdate" } })";
  const std::string partition = "spec { update_strategy { rolling_update { partition: 2 } } }";
  const std::string on_delete = R"(spec { update_strategy { type: "OnDelete" } })";
  const struct {
    std::string name, set;
    std::vector<SetPod> pods;
    std::string want;
  } cases[] = {
      {"settled", "", {{0}, {1}, {2}}, ""},
      {"the first pod", "", {}, "create web-0 app:2"},
      {"the next pod", "", {{0}}, "create web-1 app:2"},
      {"waits for readiness", "", {{0, "new", kUnreadyPod}}, ""},
      {"waits for availability", "spec { min_ready_seconds: 60 }", {{0}}, ""},
      {"waits for a deletion", "", {{0, "new", kReadyPod + kBeingDeleted}}, ""},
      {"in parallel",
       kParallel,
       {{1, "new", kPendingPod}},
       "create web-0 app:2, create web-2 app:2"},
      {"a failed pod", "", {{0, "new", kFailedPod}}, "delete web-0"},
      {"from another start", "spec { ordinals { start: 5 } }", {{0}}, "create web-5 app:2"},
      {"scales down from the top", one, {{0}, {1}, {2}}, "delete web-2"},
      {"scales down at once", one + kParallel, {{0}, {1}, {2}}, "delete web-2, delete web-1"},
      {"not past an unready replica", one, {{0, "new", kUnreadyPod}, {1}}, ""},
      {"the lowest unready condemned", one, {{0}, {1}, {2, "new", kUnreadyPod}}, "delete web-2"},
      {"two unready condemned", one, {{0}, {1, "new", kUnreadyPod}, {2, "new", kUnreadyPod}}, ""},
      {"updates from the top", "", {{0, "old"}, {1, "old"}, {2}}, "delete web-1"},
      {"an update waits", kParallel, {{0, "old"}, {1, "old"}, {2, "new", kUnreadyPod}}, ""},
      {"stops at the partition", partition, {{0, "old"}, {1, "old"}, {2}}, ""},
      {"below the partition", partition, {{1, "old"}, {2}}, "create web-0 app:1"},
      {"below the pods not yet updated",
       no_partition + "status { current_replicas: 1 }",
       {{1, "old"}, {2}},
       "create web-0 app:1"},
      {"above them",
       no_partition + "status { current_replicas: 2 }",
       {{0, "old"}, {1, "old"}},
       "create web-2 app:2"},
      {"OnDelete leaves pods", on_delete, {{0, "old"}, {1, "old"}, {2, "old"}}, ""},
      {"OnDelete replaces with the new", on_delete, {{1, "old"}}, "create web-0 app:2"},
      {"being deleted", kBeingDeleted, {{5}}, ""},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(StatefulSteps(StatefulFixture(c.set, c.pods).Plan(PlanStatefulSet)), c.want)
        << c.name;
  }
}

TEST(StatefulPlanTest, HandlesClaimsBeforePods) {
  const std::string deletes = R"(spec { persistent_volume_claim_retention_policy {
      when_deleted: "Delete" when_scaled: "Delete" } })";
  const auto owner = [](absl::string_view fields) {
    return absl::StrCat(R"(metadata { owner_references { api_version: "v1" kind: "Pod" )", fields,
                        "} }");
  };
  const struct {
    std::string name, set;
    std::vector<SetPod> pods;
    std::optional<std::string> claim;
    std::string want;
  } cases[] = {
      {"the claim first", "", {}, std::nullopt, "create data-web-0"},
      {"then the pod", "", {}, "", "create web-0 app:2"},
      {"a pending pod's", "", {{0, "new", kPendingPod}}, std::nullopt, "create data-web-0"},
      {"one being deleted", "", {}, kBeingDeleted, "warn FailedCreate"},
      {"which still follows the policy", deletes, {{0}}, kBeingDeleted, "update data-web-0"},
      {"an earlier pod's", deletes, {}, owner(R"(name: "web-0" uid: "x" controller: true)"), ""},
      {"another pod's",
       deletes,
       {},
       owner(R"(name: "other" uid: "x" controller: true)"),
       "create web-0 app:2, warn ConflictingController"},
      {"owners before a scale-down",
       deletes + "spec { replicas: 0 }",
       {{0}},
       "",
       "update data-web-0"},
  };
  for (const auto& c : cases) {
    StatefulFixture fixture(kWithClaims + c.set, c.pods);
    if (c.claim) {
      fixture.Add(
          FromText<v1::PersistentVolumeClaim>(*c.claim + R"(metadata { name: "data-web-0" })"));
    }
    EXPECT_EQ(StatefulSteps(fixture.Plan(PlanStatefulSet)), c.want) << c.name;
  }
}

TEST(StatefulPlanTest, FixesWhatItCanOfAnAdoptedPod) {
  const struct {
    std::string name, set, want;
  } cases[] = {
      {"its labels", "", "update web-0"},
      {"not its volumes", kWithClaims, "create data-web-0, warn FailedUpdate"},
  };
  for (const auto& c : cases) {
    StatefulFixture fixture(c.set + "spec { replicas: 1 }", {});
    fixture.AddOwned(MakePod("web-0", {{kRevisionHashLabel, "web-new"}}, kReadyPod));
    EXPECT_EQ(StatefulSteps(fixture.Plan(PlanStatefulSet)), c.want) << c.name;
  }
}

TEST(StatefulPlanTest, InParallelStopsAfterTheBatchOfANameThatIsTaken) {
  const struct {
    std::string taken, want;
  } cases[] = {
      {"web-0", ""},
      {"web-1", "create web-0 app:2, create web-2 app:2"},
      {"web-3", "create web-0 app:2, create web-1 app:2, create web-2 app:2, create web-4 app:2"},
  };
  for (const auto& c : cases) {
    StatefulFixture fixture(kParallel + "spec { replicas: 5 }", {});
    fixture.Add(MakePod(c.taken));
    EXPECT_EQ(StatefulSteps(fixture.Plan(PlanStatefulSet)), c.want) << c.taken;
  }
}

TEST(StatefulPlanTest, KeepsTheConditionsOfOthersUntilItsCountsChange) {
  const std::string settled = R"(spec { replicas: 1 } status {
      observed_generation: 1 replicas: 1 ready_replicas: 1 available_replicas: 1 current_replicas: 1
      updated_replicas: 1 current_revision: "web-new" collision_count: 0
      conditions { type: "Noted" status: "True" } })";
  EXPECT_TRUE(StatefulFixture(settled, {{0}}).Plan(PlanStatefulSet).actions.empty());
  const auto status = StatusIn<v1::StatefulSet>(
      StatefulFixture(settled, {{0, "new", kUnreadyPod}}).Plan(PlanStatefulSet));
  EXPECT_EQ(status.replicas(), 1);
  EXPECT_EQ(status.conditions_size(), 0);
}

TEST(StatefulPlanTest, CountsItsPods) {
  const struct {
    std::string name, set;
    std::vector<SetPod> pods;
    std::string want;  // Replicas, ready, available, current and updated; the current revision.
  } cases[] = {
      {"mid-update", "", {{0, "old"}, {1, "old"}, {2, "new", kUnreadyPod}}, "3 2 2 2 1 web-old"},
      {"less the pod that it deletes", "", {{0, "old"}, {1, "old"}, {2}}, "3 3 3 1 1 web-old"},
      {"complete", "", {{0}, {1}, {2}}, "3 3 3 3 3 web-new"},
      {"not yet available", "spec { min_ready_seconds: 60 }", {{0}}, "1 1 0 0 1 web-old"},
      {"a terminating pod", "", {{0, "new", kReadyPod + kBeingDeleted}}, "1 1 1 0 0 web-old"},
      {"being deleted", kBeingDeleted, {{0}, {1, "old", kUnreadyPod}}, "2 1 1 1 1 web-old"},
      {"being deleted, with a relabelled pod",
       kBeingDeleted,
       {{0, "old"}, {1, "old", kReadyPod + "metadata { labels { key: 'app' value: 'other' } }"}},
       "1 1 1 1 0 web-old"},
  };
  for (const auto& c : cases) {
    const auto status =
        StatusIn<v1::StatefulSet>(StatefulFixture(c.set, c.pods).Plan(PlanStatefulSet));
    EXPECT_EQ(absl::StrCat(status.replicas(), " ", status.ready_replicas(), " ",
                           status.available_replicas(), " ", status.current_replicas(), " ",
                           status.updated_replicas(), " ", status.current_revision()),
              c.want)
        << c.name;
  }
}

}  // namespace
}  // namespace pinnace::controller_manager
