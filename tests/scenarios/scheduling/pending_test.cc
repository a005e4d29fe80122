// Pods that fit nowhere, and bindings that go wrong.

#include "libs/contracts/numbered_node.h"
#include "tests/scenarios/scheduling/fixture.h"

namespace pinnace::test {
namespace {

using Counts = std::map<std::string, int>;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kOnNode1[] = "nodeSelector: {kubernetes.io/hostname: node-1}, ";

// Every write settles within a fraction of a second, so these tests also show that a pending pod is
// retried promptly.
using PendingTest = SchedulingScenario;

TEST_F(PendingTest, SaysWhyAndBindsWhenTheLabelAppears) {
  PatchNode("node-1", R"({"spec": {"unschedulable": true}})");
  CreatePod("picky", "nodeSelector: {disk: ssd}");
  const std::string why =
      "0/3 nodes are available: 1 node(s) were unschedulable, 2 node(s) didn't match Pod's node "
      "affinity/selector.";
  EXPECT_EQ(WhyPending("picky"), why);
  EXPECT_THAT(
      Events("picky", "FailedScheduling"),
      ElementsAre(
          "Warning: " + why +
          " preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling."));

  Label(kinds::kNode, {"", "node-3"}, "disk", "ssd");
  EXPECT_EQ(NodeOf("picky"), "node-3");
  EXPECT_EQ(WhyPending("picky"), "");
}

TEST_F(PendingTest, BindsWhenANodeJoins) {
  CreateReplicas("web", 4, Required("podAntiAffinity", Term("web", kHostnameLabel)));
  EXPECT_EQ(Placement("web"), (Counts{{"", 1}, {"node-1", 1}, {"node-2", 1}, {"node-3", 1}}));
  cluster_.AddNode(NumberedNode(4));
  cluster_.Settle();
  EXPECT_EQ(Placement("web")["node-4"], 1);
}

TEST_F(PendingTest, BindsWhenATaintGoesOrIsTolerated) {
  PatchNode("node-1", R"({"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}})");
  CreatePod("adapts", kOnNode1);
  CreatePod("waits", kOnNode1);
  ExpectOkAndSettle(cluster_.Commit({
      .kind = &kinds::kPod,
      .key = Key("adapts"),
      .action = Write::Patch{Write::Patch::Type::kJson,
                             R"([{"op": "add", "path": "/spec/tolerations/-",
                                  "value": {"key": "gpu", "operator": "Exists"}}])"},
  }));
  EXPECT_EQ(NodeOf("adapts"), "node-1");
  EXPECT_THAT(WhyPending("waits"), HasSubstr("1 node(s) had untolerated taint(s)"));
  PatchNode("node-1", R"({"spec": {"taints": null}})");
  EXPECT_EQ(NodeOf("waits"), "node-1");
}

TEST_F(PendingTest, FreedRoomGoesToThePodThatCameFirst) {
  for (const char* pod : {"holder", "z-first", "a-second"}) CreatePod(pod, kOnNode1 + Cpus("5"));
  EXPECT_THAT(WhyPending("z-first"), HasSubstr("1 Insufficient cpu"));
  DeletePod("holder");
  EXPECT_EQ(NodeOf("z-first"), "node-1");
  EXPECT_EQ(NodeOf("a-second"), "");
}

TEST_F(PendingTest, APodThatHasEndedHoldsNothing) {
  CreatePod("job", "restartPolicy: Never, " + (kOnNode1 + Cpus("8")));
  CreatePod("next", kOnNode1 + Cpus("8"));
  EXPECT_EQ(NodeOf("job"), "node-1");
  EXPECT_EQ(NodeOf("next"), "node-1");
}

TEST_F(PendingTest, BindsWhenAHostPortIsFreed) {
  const std::string spec = absl::StrCat(
      kOnNode1,
      "containers: [{name: app, image: app, ports: [{containerPort: 80, hostPort: 80}]}]");
  CreatePod("holder", spec);
  CreatePod("next", spec);
  EXPECT_THAT(WhyPending("next"), HasSubstr("1 node(s) didn't have free ports"));
  DeletePod("holder");
  EXPECT_EQ(NodeOf("next"), "node-1");
}

TEST_F(PendingTest, BindsWhenItsCompanionArrivesOrIsRelabelled) {
  CreatePod("web", Required("podAffinity", Term("db", kHostnameLabel)));
  CreatePod("api", Required("podAffinity", Term("cache", kHostnameLabel)));
  EXPECT_EQ(WhyPending("web"),
            "0/3 nodes are available: 3 node(s) didn't match pod affinity rules.");
  CreatePod("db", "", {{"app", "db"}});
  EXPECT_EQ(NodeOf("web"), NodeOf("db"));
  Label(kinds::kPod, Key("db"), "app", "cache");
  EXPECT_EQ(NodeOf("api"), NodeOf("db"));
}

TEST_F(PendingTest, BindsWhenThePodThatRepelsItLeaves) {
  CreatePod("loner", kOnNode1 + Required("podAntiAffinity", Term("web", kHostnameLabel)));
  CreatePod("web", kOnNode1, {{"app", "web"}});
  EXPECT_THAT(WhyPending("web"), HasSubstr("didn't satisfy existing pods anti-affinity rules"));
  DeletePod("loner");
  EXPECT_EQ(NodeOf("web"), "node-1");
}

TEST_F(PendingTest, BindsWhenANamespaceIsLabelled) {
  CreatePod("db", "nodeName: node-2", {{"app", "db"}}, kPublicNamespace);
  CreatePod("web", Required("podAffinity", Term("db", kHostnameLabel,
                                                "namespaceSelector: {matchLabels: {team: x}}")));
  EXPECT_EQ(NodeOf("web"), "");
  Label(kinds::kNamespace, {"", kPublicNamespace}, "team", "x");
  EXPECT_EQ(NodeOf("web"), "node-2");
}

TEST_F(PendingTest, WritesLittleWhileTheReasonKeepsChanging) {
  CreatePod("huge", Cpus("100"));
  int writes = 0;
  cluster_.Observe([&](const ObjectPtr& /*before*/, const ObjectPtr& after) {
    if (after && &after->kind() == &kinds::kPod) ++writes;
  });
  for (int i = 0; i < 101; ++i) {
    PatchNode("node-1",
              absl::StrCat(R"({"spec": {"unschedulable": )", i % 2 ? "false" : "true", "}}"));
  }
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_LE(writes, 10);
  EXPECT_EQ(WhyPending("huge"),
            "0/3 nodes are available: 1 node(s) were unschedulable, 2 Insufficient cpu.");

  writes = 0;
  cluster_.Kill("scheduler");
  cluster_.Start("scheduler");
  cluster_.RunFor(absl::Minutes(10));
  EXPECT_EQ(writes, 0);
}

TEST_F(PendingTest, TellsEveryHopelessPodAndStillPlacesOthers) {
  CreateReplicas("huge", 300, Cpus("100"));
  CreateReplicas("web", 30);
  EXPECT_EQ(Placement("web")[""], 0);
  for (const ObjectPtr& pod : cluster_.List(kinds::kPod, "app=huge")) {
    ASSERT_EQ(WhyPending(std::string(pod->name())), "0/3 nodes are available: 3 Insufficient cpu.");
  }
}

// 30 replicas of one CPU compete for 24 CPUs, so the outcome shows whether the scheduler forgets an
// assumed pod or counts it twice.
class BindingTest : public SchedulingScenario {
 protected:
  BindingTest() {
    cluster_.Observe([this](const ObjectPtr& before, const ObjectPtr& after) {
      if (!after || &after->kind() != &kinds::kPod || after->node_name().empty()) return;
      if (before && !before->node_name().empty()) {
        EXPECT_EQ(before->node_name(), after->node_name());
      } else if (after->labels().Find("app") == "web") {
        int& pods_on_node = bound_[std::string(after->node_name())];
        ++pods_on_node;
        EXPECT_LE(pods_on_node, 8) << "overcommitted";
      }
    });
  }

  void StartScaling() {
    EXPECT_THAT(cluster_.Create(ReplicaSetWith("web", 30, Cpus("1"))).status, IsOk());
  }
  void ExpectFullNodes() {
    cluster_.RunFor(absl::Minutes(1));
    EXPECT_EQ(Placement("web"), (Counts{{"", 6}, {"node-1", 8}, {"node-2", 8}, {"node-3", 8}}));
  }

  Counts bound_;
};

TEST_F(BindingTest, ALateWatch) {
  cluster_.SetFaults("scheduler", {.watch_delay = absl::Seconds(2)});
  StartScaling();
  ExpectFullNodes();
}

TEST_F(BindingTest, LostReplies) {
  cluster_.SetFaults("scheduler", {.drop_write_replies = true});
  StartScaling();
  cluster_.RunFor(absl::Seconds(5));
  cluster_.SetFaults("scheduler", {});
  ExpectFullNodes();
  for (const ObjectPtr& pod : cluster_.List(kinds::kPod)) {
    EXPECT_EQ(Events(pod->name(), "Scheduled").size(), pod->node_name().empty() ? 0 : 1);
  }
}

TEST_F(BindingTest, BindingsThatArriveAfterTheyWereGivenUp) {
  cluster_.SetFaults("scheduler", {.write_delay = absl::Seconds(40)});
  StartScaling();
  cluster_.RunFor(absl::Seconds(1));
  cluster_.SetFaults("scheduler", {});
  ExpectFullNodes();
}

TEST_F(BindingTest, ACutLink) {
  cluster_.SetFaults("scheduler", {.cut = true});
  StartScaling();
  cluster_.RunFor(absl::Seconds(30));
  cluster_.SetFaults("scheduler", {});
  ExpectFullNodes();
}

TEST_F(BindingTest, AKilledSchedulersBindingsAreStillOnTheirWay) {
  cluster_.SetFaults("scheduler", {.write_delay = absl::Seconds(1)});
  StartScaling();
  cluster_.RunFor(absl::Milliseconds(500));
  cluster_.Kill("scheduler");
  cluster_.SetFaults("scheduler", {});
  cluster_.Start("scheduler");
  ExpectFullNodes();
}

TEST_F(BindingTest, KillsInTheMiddleOfScaling) {
  StartScaling();
  for (int i = 0; i < 20; ++i) {
    const char* victim = i % 3 == 2 ? "api-server" : "scheduler";
    cluster_.RunFor(absl::Milliseconds(i));
    cluster_.Kill(victim);
    cluster_.Start(victim);
  }
  ExpectFullNodes();
}

TEST_F(BindingTest, ARefusedBindingFreesItsRoom) {
  cluster_.SetFaults("scheduler", {.write_delay = absl::Seconds(1)});
  CreatePod("taken", kOnNode1 + Cpus("8"));
  ExpectOkAndSettle(
      cluster_.Commit(Write::ToBind(*cluster_.Find(kinds::kPod, Key("taken")), "node-2")));
  CreatePod("deleted", kOnNode1 + Cpus("8"));
  DeletePod("deleted");
  CreatePod("next", kOnNode1 + Cpus("8"));
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(NodeOf("taken"), "node-2");
  EXPECT_EQ(NodeOf("next"), "node-1");
  EXPECT_THAT(Events("taken", "Scheduled"), ElementsAre());
}

}  // namespace
}  // namespace pinnace::test
