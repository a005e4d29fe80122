#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/contracts/numbered_node.h"
#include "libs/faults/node_stop.h"
#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "services/kubelet-agent/agent.h"
#include "services/kubelet-agent/runtimes/simulated/simulated_runtime.h"
#include "tests/support/builders.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace {
namespace {

using ::testing::ElementsAre;

// How a test stops node-1: by stopping its machine, or by injecting a STOP fault. With
// kFaultOnSharedAgent, the agent of node-1 also hosts node-2.
enum class StopMethod { kMachine, kFault, kFaultOnSharedAgent };

struct AgentOfTwoNodes {
  AgentOfTwoNodes(Environment env, Client& client)
      : runtime(env), agent(env, client, runtime, {NumberedNode(1), NumberedNode(2)}) {}

  kubelet_agent::SimulatedRuntime runtime;
  kubelet_agent::Agent agent;
};

// Describes a pod as in "Running, ready, 1 restart after Unknown 255".
std::string DescribePod(const Object& pod) {
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  if (status.container_statuses().empty()) return status.phase();
  const v1::ContainerStatus& container = status.container_statuses(0);
  std::vector<std::string> parts = {status.phase()};
  if (IsConditionTrue(status.conditions(), "Ready")) parts.emplace_back("ready");
  const auto add_exit = [&](const std::string& prefix, const v1::ContainerState& state) {
    if (!state.has_terminated()) return;
    parts.push_back(
        absl::StrCat(prefix, state.terminated().reason(), " ", state.terminated().exit_code()));
  };
  add_exit("", container.state());
  add_exit(absl::StrCat(container.restart_count(), " restart after "), container.last_state());
  return absl::StrJoin(parts, ", ");
}

// The agent of node-1 is named node-1, also when it hosts node-2 as well.
class RebootTest : public testing::TestWithParam<StopMethod> {
 protected:
  RebootTest() {
    if (GetParam() == StopMethod::kFaultOnSharedAgent) {
      cluster_.AddProcess({Identity::Role::kAgent, "node-1", {"node-1", "node-2"}},
                          [](Environment env, Client& client) {
                            return std::make_shared<AgentOfTwoNodes>(env, client);
                          });
    } else {
      cluster_.AddNode(NumberedNode(1));
      cluster_.AddNode(NumberedNode(2));
    }
    cluster_.Settle();
    cluster_.Observe([this](const ObjectPtr&, const ObjectPtr& after) {
      if (after == nullptr || &after->kind() != &kinds::kPod) return;
      const std::string description = DescribePod(*after);
      if (states_.empty() || states_.back() != description) states_.push_back(description);
    });
  }

  void AddPod(const std::string& name, const std::string& spec = "",
              const std::map<std::string, std::string>& annotations = {}) {
    v1::Pod pod = test::MakePod(name, {}, R"(spec { node_name: "node-1" })");
    test::MergeText(spec, *pod.mutable_spec());
    pod.mutable_metadata()->mutable_annotations()->insert(annotations.begin(), annotations.end());
    ASSERT_EQ(cluster_.Create(pod).status, absl::OkStatus());
    cluster_.Settle();
    states_.clear();
  }

  void Stop() {
    if (GetParam() == StopMethod::kMachine) {
      cluster_.StopNode("node-1");
      return;
    }
    ASSERT_EQ(cluster_.Inject(MakeFault("node/node-1", v1::Fault::STOP)), absl::OkStatus());
  }
  void Start() {
    if (GetParam() == StopMethod::kMachine) {
      cluster_.Start("node-1");
      return;
    }
    ASSERT_EQ(cluster_.Heal("node/node-1"), absl::OkStatus());
  }
  void StopFor(absl::Duration span) {
    Stop();
    cluster_.RunFor(span);
    Start();
  }
  void Restart(const std::string& process) {
    cluster_.Kill(process);
    cluster_.Start(process);
  }

  ObjectPtr Pod(const std::string& name) { return cluster_.Find(kinds::kPod, {"default", name}); }
  std::string StateOf(const std::string& name) { return DescribePod(*Pod(name)); }

  VirtualCluster cluster_{{.nodes = 0, .eviction_delay = absl::Hours(1)}};
  // The states that pods have gone through since the latest AddPod().
  std::vector<std::string> states_;
};

TEST_P(RebootTest, EachStopCostsOneRestartHoweverShort) {
  AddPod("neighbour", R"(node_name: "node-2")");
  AddPod("web");
  std::set<std::string> boot_ids;
  for (int stops = 1; stops <= 3; ++stops) {
    states_.clear();
    StopFor(absl::ZeroDuration());
    ASSERT_TRUE(cluster_.RunUntil([&] { return states_.size() == 2; }, absl::Seconds(2)));
    EXPECT_THAT(states_,
                ElementsAre("Running, Unknown 255",
                            absl::StrCat("Running, ready, ", stops, " restart after Unknown 255")));
    boot_ids.emplace(BootIdOf(*cluster_.Find(kinds::kNode, {"", "node-1"})));
  }
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_EQ(StateOf("web"), "Running, ready, 3 restart after Unknown 255");
  EXPECT_EQ(StateOf("neighbour"), "Running, ready");
  EXPECT_EQ(boot_ids.size(), 3);
}

TEST_P(RebootTest, RestartsOfProcessesNeitherLoseAStopNorRepeatIt) {
  AddPod("web");
  int stops = 0;
  for (const int milliseconds : {0, 1, 2, 3, 4, 6, 8, 12, 500, 1002, 1004, 1006, 3000}) {
    SCOPED_TRACE(milliseconds);
    Stop();
    Restart(kApiServerName);
    cluster_.RunFor(absl::Milliseconds(300));
    Start();
    cluster_.RunFor(absl::Milliseconds(milliseconds));
    Restart("node-1");
    cluster_.RunFor(absl::Seconds(3));
    ++stops;
    EXPECT_EQ(StateOf("web"),
              absl::StrCat("Running, ready, ", stops, " restart after Unknown 255"));
  }
}

TEST_P(RebootTest, ThePolicySaysWhatFollowsAndNoWorkIsDoneMeanwhile) {
  AddPod("done", R"(restart_policy: "Never")");
  AddPod("never", R"(restart_policy: "Never")", {{kRunForAnnotation, "10s"}});
  AddPod("on-failure", R"(restart_policy: "OnFailure")", {{kRunForAnnotation, "10s"}});
  StopFor(absl::Seconds(20));
  cluster_.RunFor(absl::Seconds(9));
  EXPECT_EQ(StateOf("done"), "Succeeded, Completed 0");
  EXPECT_EQ(StateOf("never"), "Failed, Unknown 255");
  EXPECT_EQ(StateOf("on-failure"), "Running, ready, 1 restart after Unknown 255");
  cluster_.RunFor(absl::Seconds(3));
  EXPECT_EQ(StateOf("on-failure"), "Succeeded, Completed 0");
}

TEST_P(RebootTest, AStartDelayBeginsAnewAndABackOffIsForgotten) {
  AddPod("crasher", "", {{kRunForAnnotation, "20s"}, {kExitCodeAnnotation, "1"}});
  AddPod("slow", "", {{kStartDelayAnnotation, "10s"}});
  cluster_.RunFor(absl::Seconds(72));  // The crasher waits from 70 s to 90 s.
  AddPod("pending", "", {{kStartDelayAnnotation, "10s"}});
  StopFor(absl::Seconds(3));
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(StateOf("crasher"), "Running, ready, 3 restart after Error 1");
  EXPECT_EQ(StateOf("slow"), "Running, Unknown 255");
  EXPECT_EQ(StateOf("pending"), "Pending");
  cluster_.RunFor(absl::Seconds(2));
  EXPECT_EQ(StateOf("slow"), "Running, ready, 1 restart after Unknown 255");
  EXPECT_EQ(StateOf("pending"), "Running, ready");
}

TEST_P(RebootTest, InitContainersRunAgainAndADeletedPodDoesNot) {
  AddPod("web", R"(init_containers { name: "setup" image: "setup" })");
  AddPod("deleted");
  Stop();
  cluster_.Delete(kinds::kPod, {"default", "deleted"});
  Start();
  cluster_.RunFor(absl::Seconds(2));
  const ObjectPtr web = Pod("web");
  EXPECT_EQ(web->As<v1::Pod>().status().init_container_statuses(0).restart_count(), 1);
  EXPECT_EQ(Pod("deleted"), nullptr);

  Restart("node-1");
  cluster_.RunFor(absl::Seconds(2));
  EXPECT_EQ(Pod("web")->revision(), web->revision());
}

TEST_P(RebootTest, OtherFaultsRestartNothing) {
  AddPod("web");
  for (const v1::Fault& fault :
       {MakeFault("node/node-1", v1::Fault::PARTITION), MakeFault("node/node-1", v1::Fault::PAUSE),
        MakeFault(kApiServerName, v1::Fault::STOP)}) {
    ASSERT_EQ(cluster_.Inject(fault), absl::OkStatus());
    cluster_.RunFor(absl::Seconds(10));
    ASSERT_EQ(cluster_.Heal(kAllTargets), absl::OkStatus());
    cluster_.RunFor(absl::Seconds(10));
    EXPECT_EQ(StateOf("web"), "Running, ready") << Describe(fault);
  }
}

INSTANTIATE_TEST_SUITE_P(EachWay, RebootTest,
                         testing::Values(StopMethod::kMachine, StopMethod::kFault,
                                         StopMethod::kFaultOnSharedAgent));

}  // namespace
}  // namespace pinnace
