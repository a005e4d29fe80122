// Priority, and pods that take the place of others.

#include "pinnace/v1/priority_class.pb.h"
#include "pinnace/v1/scheduler.pb.h"
#include "tests/scenarios/scheduling/fixture.h"

namespace pinnace::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

// One node of 8 CPUs.
class PreemptionTest : public SchedulingScenario {
 protected:
  PreemptionTest() : SchedulingScenario(1) {
    for (const char* text :
         {"metadata { name: 'low' } value: 10", "metadata { name: 'middle' } value: 20",
          "metadata { name: 'high' } value: 30",
          "metadata { name: 'polite' } value: 30 preemption_policy: 'Never'"}) {
      ExpectOkAndSettle(cluster_.Create(FromText<v1::PriorityClass>(text)));
    }
  }

  void AddPod(const std::string& name, absl::string_view priority, absl::string_view cpus) {
    CreatePod(name, absl::StrCat("priorityClassName: ", priority, ", ", Cpus(cpus)));
  }
  // While the node's agent is stopped, a deleted pod stays. A test must start the agent again
  // within the node's grace period.
  void StopTheAgent() { cluster_.Kill("node-1"); }
  void StartTheAgent() {
    cluster_.Start("node-1");
    cluster_.Settle();
  }

  v1::Pod PodNamed(const std::string& name) {
    return cluster_.Find(kinds::kPod, Key(name))->As<v1::Pod>();
  }
  Names BoundPods() {
    Names names;
    for (const ObjectPtr& pod : cluster_.List(kinds::kPod)) {
      if (!pod->node_name().empty() && !pod->terminating()) names.emplace(pod->name());
    }
    return names;
  }
};

TEST_F(PreemptionTest, TakesTheLowestAndNoMoreThanItNeeds) {
  AddPod("a", "low", "4");
  AddPod("b", "middle", "4");
  AddPod("urgent", "high", "4");
  EXPECT_EQ(BoundPods(), (Names{"b", "urgent"}));
  EXPECT_THAT(Events("a", "Preempted"), ElementsAre(EndsWith(" on node node-1")));
}

TEST_F(PreemptionTest, SaysWhyItDoesNotPreempt) {
  AddPod("a", "middle", "8");
  AddPod("equal", "middle", "1");
  AddPod("patient", "polite", "1");
  AddPod("huge", "high", "9");
  EXPECT_EQ(BoundPods(), (Names{"a"}));
  EXPECT_THAT(PendingMessage("equal"), EndsWith("1 No preemption victims found for incoming pod."));
  EXPECT_THAT(PendingMessage("patient"), EndsWith("not eligible due to preemptionPolicy=Never."));
  EXPECT_THAT(PendingMessage("huge"), EndsWith("1 Preemption is not helpful for scheduling."));
}

TEST_F(PreemptionTest, TheHighestPriorityGetsTheRoomThatComesFree) {
  AddPod("a", "high", "8");
  AddPod("early", "middle", "8");
  AddPod("late", "polite", "8");
  DeletePod("a");
  EXPECT_EQ(BoundPods(), (Names{"late"}));
}

TEST_F(PreemptionTest, TheNodeIsHeldWhileVictimsLeaveEvenAcrossARestart) {
  AddPod("a", "low", "6");
  StopTheAgent();
  AddPod("urgent", "high", "8");
  EXPECT_EQ(PodNamed("urgent").status().nominated_node_name(), "node-1");
  EXPECT_EQ(FindCondition(PodNamed("a").status().conditions(), "DisruptionTarget")->reason(),
            "PreemptionByScheduler");

  cluster_.Kill("scheduler");
  cluster_.Start("scheduler");
  AddPod("small", "middle", "1");
  EXPECT_EQ(NodeOf("small"), "");
  EXPECT_THAT(cluster_.Explain(Key("small"))->nodes(0).objections(0).summary(),
              HasSubstr("is held for"));
  StartTheAgent();
  EXPECT_EQ(BoundPods(), (Names{"urgent"}));
}

TEST_F(PreemptionTest, AHigherPodTakesOverANomination) {
  AddPod("a", "low", "8");
  StopTheAgent();
  AddPod("first", "middle", "8");
  AddPod("second", "high", "8");
  EXPECT_EQ(PodNamed("second").status().nominated_node_name(), "node-1");
  StartTheAgent();
  EXPECT_EQ(BoundPods(), (Names{"second"}));
  EXPECT_TRUE(
      cluster_.RunUntil([&] { return PodNamed("first").status().nominated_node_name().empty(); }));
}

TEST_F(PreemptionTest, RoomThatWasHeldIsGivenOutWhenThePodGoes) {
  AddPod("a", "low", "6");
  StopTheAgent();
  AddPod("urgent", "high", "8");
  AddPod("small", "low", "1");
  DeletePod("urgent");
  EXPECT_EQ(NodeOf("small"), "node-1");
}

TEST_F(PreemptionTest, ReplicasPreemptOneVictimEachThroughLostReplies) {
  CreateReplicas("batch", 8, absl::StrCat("priorityClassName: low, ", Cpus("1")));
  int preempted = 0;
  cluster_.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
    if (after == nullptr && &before->kind() == &kinds::kPod) ++preempted;
  });
  cluster_.SetFaults("scheduler", {.drop_write_replies = true});
  CreateReplicas("web", 3, absl::StrCat("priorityClassName: high, ", Cpus("1")));
  cluster_.SetFaults("scheduler", {});
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_EQ(Placement("web")["node-1"], 3);
  EXPECT_EQ(Placement("batch")["node-1"], 5);
  EXPECT_EQ(preempted, 3);
}

TEST_F(PreemptionTest, GoesOnToALiveVictimOnceATerminatingOneHasLeft) {
  const std::string spread =
      "topologySpreadConstraints: [{labelSelector: {matchLabels: {app: web}}, maxSkew: 1, "
      "minDomains: 2, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule}]";
  CreatePod("live", "priorityClassName: middle", {{"app", "web"}});
  CreatePod("leaving", "priorityClassName: low", {{"app", "web"}});
  StopTheAgent();
  DeletePod("leaving");
  CreatePod("urgent", "priorityClassName: high, " + spread, {{"app", "web"}});
  EXPECT_EQ(PodNamed("urgent").status().nominated_node_name(), "node-1");
  EXPECT_EQ(BoundPods(), (Names{"live"}));
  StartTheAgent();
  EXPECT_EQ(BoundPods(), (Names{"urgent"}));
}

TEST_F(PreemptionTest, TheDefaultClassAppliesToPodsThatNameNone) {
  const auto usual = [](const std::string& name) {
    return FromText<v1::PriorityClass>("metadata { name: '" + name +
                                       "' } value: 5 global_default: true");
  };
  ExpectOkAndSettle(cluster_.Create(usual("usual")));
  EXPECT_TRUE(absl::IsPermissionDenied(cluster_.Create(usual("rival")).status));
  EXPECT_TRUE(absl::IsPermissionDenied(
      cluster_.Delete(kinds::kPriorityClass, {"", "system-node-critical"}).status));
  CreatePod("plain");
  EXPECT_EQ(PodNamed("plain").spec().priority(), 5);
  EXPECT_EQ(PodNamed("plain").spec().priority_class_name(), "usual");
}

}  // namespace
}  // namespace pinnace::test
