#include <string>

#include "libs/base/random.h"
#include "tests/scenarios/controllers/fixture.h"

namespace pinnace::test {
namespace {

class ReplicasTest : public ControllerScenario {
 protected:
  v1::ReplicaSetStatus Status() const {
    return cluster_.Find(kinds::kReplicaSet, Key("web"))->As<v1::ReplicaSet>().status();
  }

  // Returns how many pods a ReplicaSet of ten creates in ten minutes, if its pods name that node.
  int PodsCreatedOn(const std::string& node, const std::string& more = "") {
    cluster_.Observe([this](const ObjectPtr& before, const ObjectPtr& after) {
      if (!before && &after->kind() == &kinds::kPod) ++created_;
    });
    Create(MakeReplicaSet("web", 10,
                          "spec { template { spec { node_name: '" + node + "' " + more + "} } }"));
    cluster_.RunFor(absl::Minutes(10));
    EXPECT_GT(created_, 30) << "it gave up";
    return created_;
  }

  int created_ = 0;
};

TEST_F(ReplicasTest, BothKindsCreateReplaceAndScale) {
  Create(MakeReplicaSet("web", 3));
  Create(MakeReplicationController("db", 3));
  for (const auto& [kind, name] : {std::pair(&kinds::kReplicaSet, std::string("web")),
                                   std::pair(&kinds::kReplicationController, std::string("db"))}) {
    const Names before = ReadyPods("app=" + name);
    ASSERT_EQ(before.size(), 3);
    Delete(kinds::kPod, Key(*before.begin()));
    EXPECT_EQ(ReadyPods("app=" + name).size(), 3);
    ExpectOkAndSettle(cluster_.Scale(*kind, Key(name), 1));
    EXPECT_EQ(ReadyPods("app=" + name).size(), 1);
  }
  EXPECT_EQ(Status().ready_replicas(), 1);
  EXPECT_EQ(Status().observed_generation(), 2);
  EXPECT_EQ(CountEvents("SuccessfulCreate"), 8);
  EXPECT_EQ(CountEvents("SuccessfulDelete"), 4);
}

TEST_F(ReplicasTest, AdoptsAnOrphanAndReleasesItWhenRelabelled) {
  Create(MakePod("early", {{"app", "web"}}));
  Create(MakeReplicaSet("web", 2));
  EXPECT_EQ(Pods().size(), 2);
  EXPECT_NE(Pod("early")->controller(), nullptr);
  Patch(kinds::kPod, Key("early"), R"({"metadata":{"labels":{"app":"debug"}}})");
  EXPECT_EQ(Pod("early")->controller(), nullptr);
  EXPECT_EQ(ReadyPods("app=web").size(), 2);
}

TEST_F(ReplicasTest, ADeletedSetAdoptsNothingThoughItsWatchIsLate) {
  Create(MakeReplicaSet("web", 1));
  cluster_.SetFaults(kControllerManagerName, {.watch_delay = absl::Seconds(1)});
  Create(MakePod("late", {{"app", "web"}}));
  Delete(kinds::kReplicaSet, Key("web"));
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(ReadyPods(), Names{"late"});
}

TEST_F(ReplicasTest, ANewTemplateAndAnOverlappingSetLeavePodsAlone) {
  Create(MakeReplicaSet("web", 2));
  v1::ReplicaSet rival = MakeReplicaSet("web", 1);
  rival.mutable_metadata()->set_name("rival");
  Create(rival);
  const Names before = ReadyPods();
  Patch(kinds::kReplicaSet, Key("web"), R"({"spec":{"template":{"spec":{"hostname":"new"}}}})");
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(before.size(), 3);
  EXPECT_EQ(ReadyPods(), before);
}

TEST_F(ReplicasTest, PodsBecomeAvailableAfterMinReadySeconds) {
  Create(MakeReplicaSet("web", 2, "spec { min_ready_seconds: 10 }"));
  cluster_.RunFor(absl::Seconds(8));
  EXPECT_EQ(Status().available_replicas(), 0);
  cluster_.RunFor(absl::Seconds(3));
  EXPECT_EQ(Status().available_replicas(), 2);
}

TEST_F(ReplicasTest, BacksOffFromANodeThatRefusesItsPods) {
  EXPECT_LT(PodsCreatedOn("node-1", "node_selector { key: 'no' value: 'where' }"), 70);
}

TEST_F(ReplicasTest, BacksOffFromATaintedNode) {
  Patch(kinds::kNode, {"", "node-1"}, R"({"spec":{"taints":[{"key":"x","effect":"NoExecute"}]}})");
  EXPECT_LT(PodsCreatedOn("node-1"), 70);
}

TEST_F(ReplicasTest, BacksOffFromAMissingNode) { EXPECT_LT(PodsCreatedOn("nowhere"), 70); }

TEST(OvershootTest, NeverCreatesAPodTooManyWhateverGoesWrong) {
  for (uint64_t seed = 1; seed <= 30; ++seed) {
    SCOPED_TRACE(seed);
    int created = 0;
    VirtualCluster cluster({.seed = seed, .node_grace = absl::Minutes(1)});
    cluster.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
      if (!before && &after->kind() == &kinds::kPod) ++created;
    });
    Random random(seed);
    const auto up_to = [&](int ms) { return absl::Milliseconds(random.Below(ms)); };
    ASSERT_THAT(cluster.Create(MakeReplicaSet("web", 0)).status, IsOk());
    for (int replicas = 5; replicas <= 40; replicas += 5) {
      cluster.SetFaults(kControllerManagerName, {.watch_delay = up_to(500),
                                                 .write_delay = up_to(500),
                                                 .drop_write_replies = random.Below(3) == 0});
      ASSERT_THAT(cluster.Scale(kinds::kReplicaSet, Key("web"), replicas).status, IsOk());
      cluster.RunFor(up_to(2000));
      if (random.Below(2) == 0) continue;
      const std::string victim = random.Below(3) == 0 ? "api-server" : kControllerManagerName;
      cluster.Kill(victim);
      cluster.SetFaults(kControllerManagerName, {});
      cluster.Start(victim);
      cluster.RunFor(absl::Milliseconds(100));
    }
    cluster.SetFaults(kControllerManagerName, {});
    cluster.RunFor(absl::Seconds(30));
    EXPECT_EQ(created, 40);
    EXPECT_EQ(cluster.List(kinds::kPod).size(), 40);
  }
}

}  // namespace
}  // namespace pinnace::test
