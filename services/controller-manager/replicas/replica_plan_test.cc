#include "services/controller-manager/replicas/replica_plan.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "services/controller-manager/replicas/victims.h"
#include "tests/support/builders.h"

namespace pinnace::controller_manager {
namespace {

constexpr absl::Time kNow = absl::FromUnixSeconds(1000);

// Returns a pod that was created at second 100 and runs on node "a", unless `more` says otherwise.
// The pod is not ready if `ready_since` is 0.
ObjectPtr Pod(const std::string& name, absl::string_view more = {}, int ready_since = 200) {
  v1::Pod pod = test::MakePod(name, {{"app", "web"}}, R"(
      metadata { creation_timestamp { seconds: 100 } }
      spec { node_name: "a" init_containers { name: "side" restart_policy: "Always" } }
      status { phase: "Running" })");
  pod.mutable_metadata()->set_uid(name);
  if (ready_since != 0) {
    test::MergeText(absl::StrCat(R"(conditions { type: "Ready" status: "True" )",
                                 "last_transition_time { seconds: ", ready_since, "} }"),
                    *pod.mutable_status());
  }
  test::MergeText(more, pod);
  return Object::From(pod);
}

TEST(VictimsTest, GoInKubernetesOrder) {
  // The wanted order is the reverse of the names' order, so a tie-break by uid cannot produce it.
  const std::vector<ObjectPtr> want = {
      Pod("z-unbound", R"(spec { node_name: "" })"),
      Pod("y-pending", R"(status { phase: "Pending" })"),
      Pod("x-unknown", R"(status { phase: "Unknown" })"),
      Pod("w-unready", "", 0),
      Pod("v-cheap", R"(metadata { annotations {
            key: "controller.kubernetes.io/pod-deletion-cost" value: "-1" } })"),
      Pod("u-crowded", R"(spec { node_name: "b" })"),
      Pod("t-newly-ready", "", 990),
      Pod("s-restarted", "status { container_statuses { restart_count: 1 } }"),
      Pod("r-sidecar", R"(status { init_container_statuses { name: "side" restart_count: 5 } })"),
      Pod("q-young", "metadata { creation_timestamp { seconds: 900 } }"),
      Pod("a-plain"),
      Pod("b-barely-younger", "metadata { creation_timestamp { seconds: 110 } }", 210),
  };
  OwnedPods pods;
  for (const ObjectPtr& pod : want) pods.Add(pod, {});
  const auto victims = ChooseVictims(pods.Staying(), want.size(), {{"a", 1}, {"b", 2}}, kNow);
  ASSERT_EQ(victims.size(), want.size());
  for (size_t i = 0; i < want.size(); ++i) EXPECT_EQ(victims[i]->name(), want[i]->name());
}

TEST(ReplicaPlanTest, ClosesTheGap) {
  const ObjectPtr stray = Pod("stray", R"(metadata { labels { key: "app" value: "db" } })");
  const struct {
    std::string name;
    int replicas;
    std::vector<ObjectPtr> owned;
    std::vector<ObjectPtr> orphans;
    std::string set;
    std::string want;
  } cases[] = {
      {"too few", 3, {Pod("a")}, {}, "", "create 2"},
      {"far too few", 900, {}, {}, "", "create 500"},
      {"too many", 1, {Pod("a"), Pod("b", "", 0)}, {}, "", "create 0, remove b"},
      {"an orphan", 3, {}, {Pod("o")}, "", "create 0, adopt o"},
      {"a stray", 1, {stray}, {}, "", "create 1, release stray"},
      {"deleted", 3, {}, {Pod("o")}, "metadata { deletion_timestamp { seconds: 1 } }", "create 0"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const ObjectPtr set = Object::From(test::MakeReplicaSet("web", c.replicas, c.set));
    const ReplicaSpec spec = ReplicaSpec::Of(*set);
    OwnedPods pods;
    for (const ObjectPtr& pod : c.owned) pods.Add(pod, spec);
    const ReplicaPlan plan = PlanReplicas({*set, spec, pods, c.orphans}, kNow);
    std::string text = absl::StrCat("create ", plan.create);
    for (const ObjectPtr& pod : plan.remove) absl::StrAppend(&text, ", remove ", pod->name());
    for (const ObjectPtr& pod : plan.adopt) absl::StrAppend(&text, ", adopt ", pod->name());
    for (const ObjectPtr& pod : plan.release) absl::StrAppend(&text, ", release ", pod->name());
    EXPECT_EQ(text, c.want);
  }
}

TEST(ReplicaPlanTest, ReportsCountsAndARefusal) {
  const ObjectPtr set =
      Object::From(test::MakeReplicaSet("web", 4, "spec { min_ready_seconds: 30 }"));
  const ReplicaSpec spec = ReplicaSpec::Of(*set);
  OwnedPods pods;
  for (const ObjectPtr& pod : {Pod("old"), Pod("new", "", 990), Pod("unready", "", 0)}) {
    pods.Add(pod, spec);
  }
  const ReplicaPlan plan = PlanReplicas(
      {.set = *set, .spec = spec, .pods = pods, .refusal = Refusal{"FailedCreate", "no"}}, kNow);
  const v1::ReplicaSetStatus status = plan.status.value_or(v1::ReplicaSetStatus());
  EXPECT_EQ(status.replicas(), 3);
  EXPECT_EQ(status.ready_replicas(), 2);
  EXPECT_EQ(status.available_replicas(), 1);
  EXPECT_EQ(plan.again_after, absl::Seconds(20));
  ASSERT_EQ(status.conditions_size(), 1);
  EXPECT_EQ(status.conditions(0).reason(), "FailedCreate");
}

}  // namespace
}  // namespace pinnace::controller_manager
