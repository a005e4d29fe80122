#include <string>

#include "libs/contracts/numbered_node.h"
#include "libs/views/taints.h"
#include "tests/scenarios/controllers/fixture.h"

namespace pinnace::test {
namespace {

// Six replicas, and on node-1 a bare pod that tolerates nothing.
class NodeLifecycleTest : public ControllerScenario {
 protected:
  void SetUp() override {
    Create(MakeReplicaSet("web", 6));
    Create(MakePod("bare", {}, R"(spec { node_name: "node-1" tolerations {
        operator: "Exists" effect: "NoExecute" toleration_seconds: 0 } })"));
    cluster_.RunFor(absl::Seconds(5));
    ready_at_start_ = ReadyPods();
    ASSERT_EQ(ready_at_start_.size(), 7);
  }

  Names ready_at_start_;
};

TEST_F(NodeLifecycleTest, ACrashedNodesReplicasRunElsewhereWithinEightSeconds) {
  cluster_.Kill("node-1");
  cluster_.RunFor(absl::Seconds(7));
  EXPECT_EQ(ReadyPods().size(), 6);
  for (const ObjectPtr& pod : Pods()) {
    EXPECT_EQ(pod->terminating(), pod->node_name() == "node-1") << pod->name();
  }
  EXPECT_GT(CountEvents("TaintManagerEviction"), 1);
}

TEST_F(NodeLifecycleTest, ANodeThatReturnsInTimeKeepsItsPods) {
  cluster_.Kill("node-2");
  ASSERT_TRUE(cluster_.RunUntil([&] { return ReadyPods() != ready_at_start_; }));
  cluster_.RunFor(absl::Seconds(1));
  cluster_.Start("node-2");
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(ReadyPods(), ready_at_start_);
  EXPECT_EQ(cluster_.Find(kinds::kNode, {"", "node-2"})->As<v1::Node>().spec().taints_size(), 0);
}

TEST_F(NodeLifecycleTest, APodStaysAsLongAsItToleratesATaint) {
  Create(MakePod("patient", {}, R"(spec { node_name: "node-2" tolerations {
      key: "x" effect: "NoExecute" toleration_seconds: 20 } })"));
  Patch(kinds::kNode, {"", "node-2"}, R"({"spec":{"taints":[{"key":"x","effect":"NoExecute"}]}})");
  cluster_.RunFor(absl::Seconds(19));
  EXPECT_NE(Pod("patient"), nullptr);
  cluster_.RunFor(absl::Seconds(2));
  EXPECT_EQ(Pod("patient"), nullptr);
}

TEST_F(NodeLifecycleTest, NothingIsEvictedWhenAllNodesFallSilentAndReturnOneByOne) {
  for (int round = 0; round < 8; ++round) {
    SCOPED_TRACE(round);
    for (const char* node : {"node-1", "node-2", "node-3"}) {
      cluster_.Kill(node);
      cluster_.RunFor(absl::Milliseconds(500));
    }
    cluster_.RunFor(absl::Seconds(20));
    EXPECT_EQ(ReadyPods().size(), 0);
    for (const char* node : {"node-3", "node-2", "node-1"}) {
      cluster_.Start(node);
      cluster_.RunFor(absl::Milliseconds(3300));
    }
    cluster_.RunFor(absl::Milliseconds(5000 + 130 * round));
    ASSERT_EQ(ReadyPods(), ready_at_start_);
  }
}

// The whole cluster has been down, and all of it but node-1 is back.
class ColdStartTest : public NodeLifecycleTest {
 protected:
  void SetUp() override {
    NodeLifecycleTest::SetUp();
    const std::vector<std::string> others = {"api-server", kControllerManagerName, kSchedulerName,
                                             "node-2", "node-3"};
    cluster_.Kill("node-1");
    for (const std::string& process : others) cluster_.Kill(process);
    cluster_.RunFor(absl::Seconds(3));
    for (const std::string& process : others) cluster_.Start(process);
  }
};

TEST_F(ColdStartTest, ASlowNodeKeepsItsPodsAlsoIfTheControllerRestartsMeanwhile) {
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_EQ(CountEvents("NodeAwaited"), 1);
  cluster_.Kill(kControllerManagerName);
  cluster_.Start(kControllerManagerName);
  cluster_.RunFor(absl::Minutes(4));
  cluster_.Start("node-1");
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(ReadyPods(), ready_at_start_);
}

TEST_F(ColdStartTest, ANodeThatNeverBootsIsGivenUpAfterTheStartupGrace) {
  cluster_.RunFor(absl::Seconds(295));
  EXPECT_FALSE(Pod("bare")->terminating());
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_TRUE(Pod("bare")->terminating());
  EXPECT_EQ(ReadyPods().size(), 6);
}

TEST_F(ColdStartTest, ANodeThatBootsAndDiesIsNotAwaitedAgain) {
  cluster_.RunFor(absl::Seconds(20));
  cluster_.Start("node-1");
  cluster_.RunFor(absl::Seconds(1));
  cluster_.Kill("node-1");
  cluster_.RunFor(absl::Seconds(7));
  EXPECT_TRUE(Pod("bare")->terminating());
}

TEST_F(NodeLifecycleTest, ANodeThatDiesWhileOnlyTheControlPlaneIsDownIsNotAwaited) {
  for (const char* process : {"api-server", kControllerManagerName, "node-1"}) {
    cluster_.Kill(process);
  }
  cluster_.RunFor(absl::Seconds(30));
  for (const char* process : {"api-server", kControllerManagerName}) cluster_.Start(process);
  cluster_.RunFor(absl::Seconds(8));
  EXPECT_TRUE(Pod("bare")->terminating());
  EXPECT_EQ(CountEvents("NodeAwaited"), 0);
}

TEST(NewClusterTest, ANodeThatDiesBeforeTheOthersHaveStartedIsNotAwaited) {
  VirtualCluster cluster({.nodes = 1, .controller_manager = false});
  cluster.Kill("node-1");
  cluster.RunFor(absl::Seconds(1));
  cluster.AddNode(NumberedNode(2));
  cluster.Start(kControllerManagerName);
  cluster.RunFor(absl::Seconds(15));
  const auto node = cluster.Find(kinds::kNode, {.name = "node-1"})->As<v1::Node>();
  EXPECT_TRUE(absl::c_any_of(node.spec().taints(),
                             [](const v1::Taint& taint) { return taint.effect() == kNoExecute; }));
}

TEST_F(NodeLifecycleTest, AnOutageOfTheApiServerEvictsNothing) {
  cluster_.Kill("api-server");
  cluster_.RunFor(absl::Seconds(30));
  cluster_.Start("api-server");
  cluster_.RunFor(absl::Seconds(20));
  EXPECT_EQ(ReadyPods(), ready_at_start_);
  EXPECT_EQ(CountEvents("NodeNotReady"), 0);
}

TEST_F(NodeLifecycleTest, DeletingTheNamespaceOfTheLeasesSilencesNoNode) {
  for (int round = 0; round < 3; ++round) {
    Delete(kinds::kNamespace, {"", kNodeLeaseNamespace});
    cluster_.RunFor(absl::Seconds(13));
  }
  EXPECT_EQ(cluster_.List(kinds::kLease).size(), 5);
  EXPECT_EQ(CountEvents("NodeNotReady"), 0);
}

TEST_F(NodeLifecycleTest, AControllerThatIsCutOffEvictsNothing) {
  cluster_.SetFaults(kControllerManagerName, {.cut = true});
  cluster_.RunFor(absl::Seconds(30));
  cluster_.SetFaults(kControllerManagerName, {});
  cluster_.RunFor(absl::Seconds(20));
  EXPECT_EQ(ReadyPods(), ready_at_start_);
}

}  // namespace
}  // namespace pinnace::test
