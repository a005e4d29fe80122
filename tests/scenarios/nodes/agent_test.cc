#include <set>
#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/event.pb.h"
#include "tests/support/builders.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace {
namespace {

using ::testing::HasSubstr;

class AgentTest : public testing::Test {
 protected:
  // Puts a pod on node-1.
  void AddPod(const std::string& name, const std::string& more = "",
              const std::string& container = "") {
    v1::Pod pod = test::MakePod(name, {}, R"(spec { node_name: "node-1" })");
    test::MergeText(more, pod);
    test::MergeText(container, *pod.mutable_spec()->mutable_containers(0));
    ASSERT_EQ(cluster_.Create(pod).status, absl::OkStatus());
    cluster_.Settle();
  }

  static std::string Annotated(const char* key, const char* value) {
    return absl::StrCat(R"(metadata { annotations { key: ")", key, R"(" value: ")", value,
                        "\" } }");
  }

  ObjectPtr Pod(const std::string& name) { return cluster_.Find(kinds::kPod, {"default", name}); }

  // Returns the pod's READY, STATUS and RESTARTS as `get pods` prints them: "1/1 Running 0".
  std::string Row(const std::string& name) {
    if (Pod(name) == nullptr) return "gone";
    const auto cells = BuiltInRulesOf(kinds::kPod).Cells(Pod(name)->As<v1::Pod>(), cluster_.Now());
    return absl::StrCat(cells[1], " ", cells[2], " ", cells[3].substr(0, cells[3].find(' ')));
  }

  VirtualCluster cluster_{{.nodes = 2}};
};

TEST_F(AgentTest, RegistersItsNode) {
  const auto node = cluster_.Find(kinds::kNode, {"", "node-2"})->As<v1::Node>();
  EXPECT_EQ(node.metadata().labels().at(kZoneLabel), "zone-b");
  EXPECT_EQ(node.metadata().labels().at(kHostnameLabel), "node-2");
  EXPECT_EQ(node.status().allocatable().at("memory").value(), "32Gi");
  EXPECT_THAT(node.status().node_info().kubelet_version(), HasSubstr("simulated"));
}

TEST_F(AgentTest, RenewsItsLeaseFourTimesInTheGraceAndWritesNothingElse) {
  int renewals = 0;
  int others = 0;
  cluster_.Observe([&](const ObjectPtr&, const ObjectPtr& after) {
    if (&after->kind() == &kinds::kLease) {
      ++renewals;
    } else {
      ++others;
    }
  });
  cluster_.RunFor(absl::Seconds(40));
  EXPECT_EQ(renewals, 2 * 40);
  EXPECT_EQ(others, 0);
}

TEST_F(AgentTest, FollowsThePodsScript) {
  const std::string never = R"(spec { restart_policy: "Never" })";
  AddPod("plain");
  AddPod("done", never);
  AddPod("failed", R"(spec { restart_policy: "OnFailure" })" + Annotated(kExitCodeAnnotation, "3"));
  AddPod("unready", Annotated(kReadyAnnotation, "false"));
  AddPod("slow", Annotated(kStartDelayAnnotation, "1m"));
  AddPod("timed", never + Annotated(kRunForAnnotation, "1m"));
  AddPod("overdue", "spec { active_deadline_seconds: 30 }");
  EXPECT_EQ(Row("plain"), "1/1 Running 0");
  EXPECT_EQ(Row("done"), "0/1 Completed 0");
  EXPECT_EQ(Row("failed"), "0/1 Error 0");
  EXPECT_EQ(Row("unready"), "0/1 Running 0");
  EXPECT_EQ(Row("slow"), "0/1 ContainerCreating 0");
  EXPECT_EQ(Row("timed"), "1/1 Running 0");

  cluster_.Patch(kinds::kPod, {"default", "unready"}, R"({"metadata":{"annotations":null}})");
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_EQ(Row("unready"), "1/1 Running 0");
  EXPECT_EQ(Row("slow"), "1/1 Running 0");
  EXPECT_EQ(Row("timed"), "0/1 Completed 0");
  EXPECT_EQ(Pod("overdue")->As<v1::Pod>().status().reason(), "DeadlineExceeded");
}

TEST_F(AgentTest, RestartsACrashingPodWithBackOff) {
  AddPod("crasher", Annotated(kRunForAnnotation, "1s") + Annotated(kExitCodeAnnotation, "1"));
  cluster_.RunFor(absl::Seconds(5));
  EXPECT_EQ(Row("crasher"), "0/1 CrashLoopBackOff 1");
  cluster_.RunFor(absl::Seconds(60));  // Restarts at 12 s and 33 s; the next is at 74 s.
  EXPECT_EQ(Row("crasher"), "0/1 CrashLoopBackOff 3");
}

TEST_F(AgentTest, SaysWhenItCannotReadAnAnnotation) {
  AddPod("typo", Annotated(kStartDelayAnnotation, "5"));
  EXPECT_EQ(Row("typo"), "1/1 Running 0");
  const std::vector<ObjectPtr> events = cluster_.List(kinds::kEvent);
  ASSERT_EQ(events.size(), 1);
  EXPECT_THAT(events[0]->As<v1::Event>().message(), HasSubstr("such as 5s"));
}

TEST_F(AgentTest, WaitsForReadinessGates) {
  AddPod("gated", R"(spec { readiness_gates { condition_type: "example.com/warm" } })");
  EXPECT_THAT(Pod("gated")->bytes(), HasSubstr("ReadinessGatesNotReady"));
  cluster_.Commit({.kind = &kinds::kPod,
                   .key = {"default", "gated"},
                   .action = Write::Patch{
                       Write::Patch::Type::kStrategicMerge,
                       R"({"status":{"conditions":[{"type":"example.com/warm","status":"True"}]}})",
                       Subresource::kStatus}});
  cluster_.Settle();
  EXPECT_THAT(Pod("gated")->bytes(), testing::Not(HasSubstr("ReadinessGatesNotReady")));
}

TEST_F(AgentTest, RefusesWhatDoesNotFitUntilThereIsRoom) {
  const std::string five_cpus = R"(resources { requests { key: "cpu" value { value: "5" } } })";
  const std::string port = "ports { container_port: 80 host_port: 80 }";
  AddPod("first", "", five_cpus + port);
  // The resources of admitted pods stay reserved across a restart of the agent.
  cluster_.Kill("node-1");
  cluster_.Start("node-1");
  AddPod("too-big", "", five_cpus);
  AddPod("same-port", "", port);
  AddPod("elsewhere", R"(spec { node_selector { key: "disk" value: "ssd" } })");
  EXPECT_EQ(Row("too-big"), "0/1 OutOfcpu 0");
  EXPECT_EQ(Row("same-port"), "0/1 NodePorts 0");
  EXPECT_EQ(Row("elsewhere"), "0/1 NodeAffinity 0");

  cluster_.Delete(kinds::kPod, {"default", "first"});
  cluster_.Settle();
  EXPECT_EQ(Row("first"), "gone");
  AddPod("second", "", five_cpus + port);
  EXPECT_EQ(Row("second"), "1/1 Running 0");
}

TEST_F(AgentTest, StopsAPodThatAFinalizerHolds) {
  AddPod("held", R"(metadata { finalizers: "example.com/keep" })");
  cluster_.Delete(kinds::kPod, {"default", "held"});
  cluster_.Settle();
  EXPECT_EQ(Pod("held")->As<v1::Pod>().status().phase(), "Failed");
  cluster_.Patch(kinds::kPod, {"default", "held"}, R"({"metadata":{"finalizers":null}})");
  EXPECT_EQ(Row("held"), "gone");
}

TEST_F(AgentTest, ARestartTouchesNoPodAndReusesNoAddress) {
  AddPod("old");
  AddPod("crasher", Annotated(kRunForAnnotation, "0s"));
  const Revision old = Pod("old")->revision();
  const Revision crasher = Pod("crasher")->revision();
  cluster_.Kill("node-1");
  cluster_.Start("node-1");
  AddPod("new");
  EXPECT_EQ(Pod("old")->revision(), old);
  EXPECT_EQ(Pod("crasher")->revision(), crasher);
  std::set<std::string> addresses;
  for (const ObjectPtr& pod : cluster_.List(kinds::kPod)) {
    addresses.insert(pod->As<v1::Pod>().status().pod_ip());
  }
  EXPECT_THAT(addresses, testing::ElementsAre("10.128.1.2", "10.128.1.3", "10.128.1.4"));
}

TEST(VirtualClusterTest, ASeedFixesTheWholeHistory) {
  const auto history = [](uint64_t seed) {
    VirtualCluster cluster({.seed = seed});
    std::string bytes;
    cluster.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
      bytes += (after != nullptr ? after : before)->bytes();
    });
    cluster.Create(test::MakeReplicaSet("web", 20));
    cluster.RunFor(absl::Seconds(1));
    cluster.Kill("node-2");
    cluster.RunFor(absl::Seconds(10));
    return bytes;
  };
  EXPECT_TRUE(history(5) == history(5));
  EXPECT_FALSE(history(5) == history(6));
}

}  // namespace
}  // namespace pinnace
