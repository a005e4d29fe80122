// Where each rule puts pods, through the whole cluster.

#include "pinnace/v1/namespace.pb.h"
#include "tests/scenarios/scheduling/fixture.h"

namespace pinnace::test {
namespace {

using Counts = std::map<std::string, int>;
using testing::ElementsAre;

class PlacementTest : public SchedulingScenario {
 protected:
  PlacementTest() : SchedulingScenario(6) {}

  void CreateNamespace(const std::string& name, const std::string& team) {
    v1::Namespace ns;
    ns.mutable_metadata()->set_name(name);
    (*ns.mutable_metadata()->mutable_labels())["team"] = team;
    ExpectOkAndSettle(cluster_.Create(ns));
  }

  static Names Nodes(std::initializer_list<int> numbers) {
    Names names;
    for (const int number : numbers) names.insert(absl::StrCat("node-", number));
    return names;
  }
};

TEST_F(PlacementTest, BindsAPodAndSaysSo) {
  CreatePod("web", "nodeSelector: {kubernetes.io/hostname: node-4}");
  EXPECT_EQ(NodeOf("web"), "node-4");
  EXPECT_THAT(Events("web", "Scheduled"),
              ElementsAre("Normal: Successfully assigned default/web to node-4"));
}

TEST_F(PlacementTest, RequiredNodeAffinity) {
  for (const char* cores : {"1", "2", "3"}) {
    Label(kinds::kNode, {"", absl::StrCat("node-", cores)}, "cores", cores);
  }
  const struct {
    std::string terms;
    Names want;
  } cases[] = {
      {"{matchExpressions: [{key: cores, operator: In, values: ['1', '3']}]}", Nodes({1, 3})},
      {"{matchExpressions: [{key: cores, operator: NotIn, values: ['1', '3']}]}",
       Nodes({2, 4, 5, 6})},
      {"{matchExpressions: [{key: cores, operator: Exists}]}", Nodes({1, 2, 3})},
      {"{matchExpressions: [{key: cores, operator: DoesNotExist}]}", Nodes({4, 5, 6})},
      {"{matchExpressions: [{key: cores, operator: Gt, values: ['2']}]}", Nodes({3})},
      {"{matchExpressions: [{key: cores, operator: Lt, values: ['2']}]}", Nodes({1})},
      {"{matchFields: [{key: metadata.name, operator: In, values: [node-5]}]}", Nodes({5})},
      {"{matchFields: [{key: metadata.name, operator: In, values: [node-5]}]}, "
       "{matchExpressions: [{key: cores, operator: Gt, values: ['1']}, "
       "{key: cores, operator: Lt, values: ['3']}]}",
       Nodes({2, 5})},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(NodesOpenTo(Required("nodeAffinity", c.terms)), c.want) << c.terms;
  }
}

TEST_F(PlacementTest, PreferredNodeAffinityDrawsButNeverBlocks) {
  const std::string likes_ssd =
      Preferred("nodeAffinity", "{matchExpressions: [{key: disk, operator: Exists}]}");
  CreatePod("early", likes_ssd);
  EXPECT_NE(NodeOf("early"), "");
  Label(kinds::kNode, {"", "node-5"}, "disk", "ssd");
  CreateReplicas("web", 3, likes_ssd);
  EXPECT_EQ(Placement("web"), (Counts{{"node-5", 3}}));
}

TEST_F(PlacementTest, RequiredPodRulesFollowTheTopologyKey) {
  CreatePod("db", "nodeName: node-2", {{"app", "db"}});
  EXPECT_EQ(NodesOpenTo(Required("podAffinity", Term("db", kHostnameLabel))), Nodes({2}));
  EXPECT_EQ(NodesOpenTo(Required("podAffinity", Term("db", kZoneLabel))), Nodes({2, 5}));
  EXPECT_EQ(NodesOpenTo(Required("podAntiAffinity", Term("db", kZoneLabel))), Nodes({1, 3, 4, 6}));
}

TEST_F(PlacementTest, ReplicasDrawnToEachOtherFollowTheFirst) {
  CreateReplicas("web", 5, Required("podAffinity", Term("web", kHostnameLabel)));
  EXPECT_THAT(Placement("web"), ElementsAre(testing::Pair(testing::Ne(""), 5)));
}

TEST_F(PlacementTest, PreferredPodRules) {
  CreatePod("db", "nodeName: node-2", {{"app", "db"}});
  CreateReplicas("near", 3, Preferred("podAffinity", Term("db", kHostnameLabel)));
  EXPECT_EQ(Placement("near"), (Counts{{"node-2", 3}}));
  CreateReplicas("apart", 12, Preferred("podAntiAffinity", Term("apart", kHostnameLabel)));
  EXPECT_THAT(Placement("apart"), testing::Each(testing::Pair(testing::Ne(""), 2)));
}

TEST_F(PlacementTest, PlacedPodsRepelAndDrawNewcomersThatHaveNoRules) {
  CreatePod("loner", "nodeName: node-1, " + Required("podAntiAffinity", Term("web", kZoneLabel)));
  CreateReplicas("web", 8);
  EXPECT_EQ(Placement("web"), (Counts{{"node-2", 2}, {"node-3", 2}, {"node-5", 2}, {"node-6", 2}}));

  CreatePod("fan", "nodeName: node-3, " + Preferred("podAffinity", Term("cache", kHostnameLabel)));
  CreatePod("cache", "", {{"app", "cache"}});
  EXPECT_EQ(NodeOf("cache"), "node-3");
}

TEST_F(PlacementTest, NamespacesOfATerm) {
  CreateNamespace("red", "x");
  CreateNamespace("blue", "y");
  CreatePod("db", "nodeName: node-1", {{"app", "db"}});
  CreatePod("db", "nodeName: node-2", {{"app", "db"}}, "red");
  CreatePod("db", "nodeName: node-3", {{"app", "db"}}, "blue");
  const struct {
    std::string scope;
    Names want;
  } cases[] = {
      {"", Nodes({1})},
      {"namespaces: [red]", Nodes({2})},
      {"namespaceSelector: {matchLabels: {team: 'y'}}", Nodes({3})},
      {"namespaces: [red], namespaceSelector: {matchLabels: {team: 'y'}}", Nodes({2, 3})},
      {"namespaceSelector: {}", Nodes({1, 2, 3})},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(NodesOpenTo(Required("podAffinity", Term("db", kHostnameLabel, c.scope))), c.want)
        << c.scope;
  }
}

TEST_F(PlacementTest, MatchAndMismatchLabelKeys) {
  CreatePod("old", "nodeName: node-1", {{"app", "web"}, {"rev", "1"}});
  CreatePod("new", "nodeName: node-2", {{"app", "web"}, {"rev", "2"}});
  CreatePod("same", Required("podAffinity", Term("web", kHostnameLabel, "matchLabelKeys: [rev]")),
            {{"rev", "2"}});
  CreatePod("other",
            Required("podAffinity", Term("web", kHostnameLabel, "mismatchLabelKeys: [rev]")),
            {{"rev", "2"}});
  EXPECT_EQ(NodeOf("same"), "node-2");
  EXPECT_EQ(NodeOf("other"), "node-1");
}

TEST_F(PlacementTest, TaintsAndCordons) {
  PatchNode("node-1", R"({"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}})");
  PatchNode("node-2", R"({"spec": {"unschedulable": true}})");
  PatchNode("node-3", R"({"spec": {"taints": [{"key": "spot", "effect": "PreferNoSchedule"}]}})");
  EXPECT_EQ(NodesOpenTo(""), Nodes({3, 4, 5, 6}));
  EXPECT_EQ(NodesOpenTo("tolerations: [{key: gpu, operator: Exists}]"), Nodes({1, 3, 4, 5, 6}));
  EXPECT_EQ(NodesOpenTo("tolerations: [{operator: Exists}]"), Nodes({1, 2, 3, 4, 5, 6}));
  CreateReplicas("web", 6);
  EXPECT_FALSE(Placement("web").contains("node-3"));
}

TEST_F(PlacementTest, PrefersTheEmptiestNode) {
  for (int i = 1; i <= 5; ++i) {
    CreatePod(absl::StrCat("busy-", i), absl::StrCat("nodeName: node-", i, ", ", Cpus("2")));
  }
  CreatePod("web", Cpus("1"));
  EXPECT_EQ(NodeOf("web"), "node-6");
}

TEST_F(PlacementTest, SpreadsReplicasByDefault) {
  CreateReplicas("web", 3);
  std::set<int> zones;
  for (const auto& [node, pods] : Placement("web")) zones.insert(node.back() % 3);
  EXPECT_EQ(zones.size(), 3);
}

TEST_F(PlacementTest, AHardSpreadCountsAClosedZoneAsEmpty) {
  for (const char* node : {"node-3", "node-6"}) {
    PatchNode(node, R"({"spec": {"unschedulable": true}})");
  }
  CreateReplicas(
      "web", 6,
      absl::StrCat("topologySpreadConstraints: [",
                   Term("web", kZoneLabel, "maxSkew: 1, whenUnsatisfiable: DoNotSchedule"), "]"));
  EXPECT_EQ(Placement("web")[""], 4);
  PatchNode("node-3", R"({"spec": {"unschedulable": false}})");
  EXPECT_EQ(Placement("web")[""], 0);
  EXPECT_EQ(Placement("web")["node-3"], 2);
}

TEST_F(PlacementTest, LeavesOtherSchedulersPodsAndGatedPodsAlone) {
  CreatePod("foreign", "schedulerName: other");
  CreatePod("gated", "schedulingGates: [{name: example.com/wait}]");
  for (const char* pod : {"foreign", "gated"}) {
    EXPECT_EQ(NodeOf(pod), "");
    EXPECT_EQ(WhyPending(pod), "");
  }
  ExpectOkAndSettle(
      cluster_.Patch(kinds::kPod, Key("gated"), R"({"spec": {"schedulingGates": null}})"));
  EXPECT_NE(NodeOf("gated"), "");
}

}  // namespace
}  // namespace pinnace::test
