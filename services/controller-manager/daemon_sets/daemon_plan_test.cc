#include "services/controller-manager/daemon_sets/daemon_plan.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "pinnace/v1/daemon_set.pb.h"
#include "services/controller-manager/daemon_sets/daemon_pods.h"
#include "services/controller-manager/workloads/plan_fixture.h"

namespace pinnace::controller_manager {
namespace {

using test::MakeNode;
using test::MakePod;

const std::string kSurge = R"(spec { update_strategy { rolling_update {
    max_surge { int_val: 1 } max_unavailable {} } } })";

// One pod of the DaemonSet. It is named after its node and its revision: "a-old".
struct DaemonPod {
  std::string node;
  std::string hash = "new";
  std::string state = kReadyPod;
};

// A set on the nodes "a" and "b", with the revisions "web-old" and "web-new". The node "b" has a
// taint with that effect, if it is not empty.
PlanFixture DaemonFixture(const std::string& set, const std::string& effect,
                          const std::vector<DaemonPod>& daemons) {
  PlanFixture fixture(WorkloadWith<v1::DaemonSet>("app:2", set));
  fixture.AddOwned(RevisionWith("old", "app:1", 1));
  fixture.AddOwned(RevisionWith("new", "app:2", 2));
  fixture.Add(MakeNode("a"));
  fixture.Add(MakeNode(
      "b", {}, effect.empty() ? "" : "spec { taints { key: 'x' effect: '" + effect + "' } }"));
  for (const DaemonPod& daemon : daemons) {
    v1::Pod pod =
        MakePod(daemon.node + "-" + daemon.hash, {{kRevisionHashLabel, daemon.hash}}, daemon.state);
    if (daemon.state == kPendingPod) {
      SetTargetNode(daemon.node, *pod.mutable_spec());
    } else {
      pod.mutable_spec()->set_node_name(daemon.node);
    }
    fixture.AddOwned(pod);
  }
  return fixture;
}

// Describes the plan. A new pod has no name yet, so it is shown by its node.
std::string DaemonSteps(const WorkloadPlan& plan) {
  return StepsOf(plan, [](const Write& write) {
    if (!write.key.name.empty()) return write.key.name;
    return "on " + TargetNodeOf(*Object::From(BodyOf<v1::Pod>(write)));
  });
}

TEST(DaemonPlanTest, KeepsOnePodOnEachNodeAndUpdatesThem) {
  const std::string terminating = kReadyPod + kBeingDeleted;
  const std::string on_delete = R"(spec { update_strategy { type: "OnDelete" } })";
  const struct {
    std::string name, set, taint;
    std::vector<DaemonPod> pods;
    std::string want;
  } cases[] = {
      {"settled", "", "", {{"a"}, {"b"}}, ""},
      {"no pods", "", "", {}, "create on a, create on b"},
      {"a tainted node gets none", "", "NoSchedule", {{"a"}}, ""},
      {"but keeps its own", "", "NoSchedule", {{"a"}, {"b"}}, ""},
      {"unless it must go", "", "NoExecute", {{"a"}, {"b"}}, "delete b-new"},
      {"a failed pod",
       "",
       "",
       {{"a"}, {"b", "new", kFailedPod}},
       "delete b-new, warn FailedDaemonPod"},
      {"waits for a deletion", "", "", {{"a"}, {"b", "new", terminating}}, ""},
      {"one too many",
       on_delete,
       "",
       {{"a"}, {"b", "new", kPendingPod}, {"b", "old"}},
       "delete b-new"},
      {"aimed at a missing node",
       "",
       "",
       {{"a"}, {"b"}, {"c", "new", kPendingPod}},
       "delete c-new"},
      {"bound to a missing node", "", "", {{"a"}, {"b"}, {"c"}}, ""},
      {"on no node", "", "", {{"a"}, {"b"}, {""}}, ""},
      {"OnDelete", on_delete, "", {{"a", "old"}, {"b", "old"}}, ""},
      {"one node at a time", "", "", {{"a", "old"}, {"b", "old"}}, "delete a-old"},
      {"waits for the new pod", "", "", {{"a", "new", kUnreadyPod}, {"b", "old"}}, ""},
      {"an unready pod first", "", "", {{"a", "old"}, {"b", "old", kUnreadyPod}}, "delete b-old"},
      {"a pod that leaves counts", "", "NoExecute", {{"a", "old"}, {"b", "old", terminating}}, ""},
      {"surges", kSurge, "", {{"a", "old"}, {"b", "old"}}, "create on a"},
      {"a surge waits", kSurge, "", {{"a", "old"}, {"a", "new", kUnreadyPod}, {"b", "old"}}, ""},
      {"a surge moves on", kSurge, "", {{"a", "old"}, {"a"}, {"b", "old"}}, "delete a-old"},
      {"an unready pod costs no surge",
       kSurge,
       "",
       {{"a", "old"}, {"b", "old", kUnreadyPod}},
       "create on b, create on a"},
      {"a surge does not await a deletion",
       kSurge,
       "",
       {{"a"}, {"b", "old", terminating}},
       "create on b"},
      {"a surge clears a tainted node",
       kSurge,
       "NoSchedule",
       {{"a"}, {"b", "old"}},
       "delete b-old"},
      {"once enough are available",
       kSurge,
       "NoSchedule",
       {{"a", "new", kUnreadyPod}, {"b", "old"}},
       ""},
      {"or at once if its pod is not",
       kSurge,
       "NoSchedule",
       {{"a", "new", kUnreadyPod}, {"b", "old", kUnreadyPod}},
       "delete b-old"},
      {"being deleted", kBeingDeleted, "", {}, ""},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(DaemonSteps(DaemonFixture(c.set, c.taint, c.pods).Plan(PlanDaemonSet)), c.want)
        << c.name;
  }
}

TEST(DaemonPlanTest, CleansUpItsHistoryWithoutReplacingPods) {
  const std::string limit =
      R"(spec { revision_history_limit: 1 update_strategy { type: "OnDelete" } })";
  v1::ControllerRevision unlabelled = RevisionWith("new", "app:2", 2);
  unlabelled.mutable_metadata()->clear_labels();
  const struct {
    std::string name;
    v1::ControllerRevision revision;
    std::vector<DaemonPod> pods;
    std::string want;
  } cases[] = {
      {"over the limit", RevisionWith("first", "app:0", 0), {{"a"}, {"b"}}, "delete web-first"},
      {"a live revision uses it up",
       RevisionWith("first", "app:0", 0),
       {{"a"}, {"b", "first"}},
       "delete web-old"},
      {"a duplicate's pods",
       RevisionWith("twin", "app:2", 0),
       {{"a"}, {"b", "twin"}},
       "update b-twin"},
      {"then the duplicate", RevisionWith("twin", "app:2", 0), {{"a"}, {"b"}}, "delete web-twin"},
  };
  for (const auto& c : cases) {
    PlanFixture fixture = DaemonFixture(limit, "", c.pods);
    fixture.AddOwned(c.revision);
    EXPECT_EQ(DaemonSteps(fixture.Plan(PlanDaemonSet)), c.want) << c.name;
  }

  PlanFixture fixture(WorkloadWith<v1::DaemonSet>("app:2"));
  fixture.AddOwned(unlabelled);
  EXPECT_EQ(DaemonSteps(fixture.Plan(PlanDaemonSet)), "update web-new");
  fixture.AddOwned(MakePod("a-new", {{kRevisionHashLabel, "new"}}));
  EXPECT_EQ(DaemonSteps(fixture.Plan(PlanDaemonSet)), "update a-new");
}

TEST(DaemonPlanTest, CountsNodes) {
  const struct {
    std::string name, set, taint;
    std::vector<DaemonPod> pods;
    std::string want;  // Desired, current, misscheduled, ready, available and updated.
  } cases[] = {
      {"mid-update", "", "", {{"a", "new", kUnreadyPod}, {"b", "old"}}, "2 2 0 1 1 1"},
      {"on a tainted node", "", "NoSchedule", {{"b"}}, "1 0 1 0 0 0"},
      {"not yet available", "spec { min_ready_seconds: 60 }", "", {{"a"}}, "2 1 0 1 0 1"},
      {"by the bound pod", kSurge, "", {{"a", "old"}, {"a", "new", kPendingPod}}, "2 1 0 1 1 0"},
  };
  for (const auto& c : cases) {
    const auto status =
        StatusIn<v1::DaemonSet>(DaemonFixture(c.set, c.taint, c.pods).Plan(PlanDaemonSet));
    EXPECT_EQ(absl::StrJoin({status.desired_number_scheduled(), status.current_number_scheduled(),
                             status.number_misscheduled(), status.number_ready(),
                             status.number_available(), status.updated_number_scheduled()},
                            " "),
              c.want)
        << c.name;
  }
}

}  // namespace
}  // namespace pinnace::controller_manager
