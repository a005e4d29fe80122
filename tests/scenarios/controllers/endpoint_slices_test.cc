#include <string>

#include <absl/strings/str_cat.h>

#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/service.pb.h"
#include "tests/scenarios/controllers/fixture.h"

namespace pinnace::test {
namespace {

// The Service "web", which selects app=web.
class EndpointSlicesTest : public ControllerScenario {
 protected:
  void SetUp() override {
    Create(FromText<v1::Service>(R"(
        metadata { namespace: "default" name: "web" }
        spec { selector { key: "app" value: "web" } ports { port: 80 } })"));
  }

  void StartPod(const std::string& name, const std::string& app, const std::string& more = "") {
    Create(MakePod(name, {{"app", app}}, "spec { node_name: 'node-1' } " + more));
    ASSERT_TRUE(cluster_.RunUntil([&] { return ReadyPods().contains(name); }));
    cluster_.Settle();
  }

  std::vector<ObjectPtr> Slices() const {
    return cluster_.List(kinds::kEndpointSlice, absl::StrCat(kServiceNameLabel, "=web"));
  }

  // Returns the pod of each endpoint, followed by "unready" and "terminating" where they apply.
  Names Endpoints() const {
    Names names;
    for (const ObjectPtr& object : Slices()) {
      const auto slice = object->As<v1::EndpointSlice>();
      for (const v1::Endpoint& endpoint : slice.endpoints()) {
        const v1::EndpointConditions& conditions = endpoint.conditions();
        names.insert(absl::StrCat(endpoint.target_ref().name(),
                                  conditions.ready() ? "" : " unready",
                                  conditions.terminating() ? " terminating" : ""));
      }
    }
    return names;
  }
};

TEST_F(EndpointSlicesTest, FollowReadinessAndTermination) {
  EXPECT_EQ(Slices().size(), 1);
  StartPod("a", "web");
  const v1::Endpoint endpoint = Slices().at(0)->As<v1::EndpointSlice>().endpoints(0);
  EXPECT_EQ(endpoint.addresses(0), Pod("a")->As<v1::Pod>().status().pod_ip());
  EXPECT_EQ(endpoint.node_name(), "node-1");
  EXPECT_EQ(endpoint.zone(), "zone-a");

  Patch(kinds::kPod, Key("a"), R"({"metadata":{"annotations":{"pinnace.dev/ready":"false"}}})");
  EXPECT_EQ(Endpoints(), Names{"a unready"});
  Patch(kinds::kPod, Key("a"), R"({"metadata":{"annotations":null}})");
  EXPECT_EQ(Endpoints(), Names{"a"});

  cluster_.Kill("node-1");  // So that the pod stays for a while.
  Delete(kinds::kPod, Key("a"));
  EXPECT_EQ(Endpoints(), Names{"a unready terminating"});
  EXPECT_TRUE(Slices().at(0)->As<v1::EndpointSlice>().endpoints(0).conditions().serving());
  cluster_.Start("node-1");
  EXPECT_TRUE(cluster_.RunUntil([&] { return Endpoints().empty(); }));
}

TEST_F(EndpointSlicesTest, FollowLabelsAndTheSelector) {
  StartPod("a", "web");
  StartPod("b", "db");
  EXPECT_EQ(Endpoints(), Names{"a"});
  Patch(kinds::kService, Key("web"), R"({"spec":{"selector":{"app":"db"}}})");
  EXPECT_EQ(Endpoints(), Names{"b"});
  Patch(kinds::kPod, Key("a"), R"({"metadata":{"labels":{"app":"db","tier":"x"}}})");
  EXPECT_EQ(Endpoints(), (Names{"a", "b"}));
  Patch(kinds::kService, Key("web"), R"({"spec":{"selector":{"app":null,"tier":"x"}}})");
  EXPECT_EQ(Endpoints(), Names{"a"});
  Patch(kinds::kService, Key("web"), R"({"spec":{"selector":null}})");
  EXPECT_EQ(Slices().size(), 0);
}

TEST_F(EndpointSlicesTest, ALostNodesPodsStopBeingReadyAndGoWithTheNode) {
  StartPod("a", "web", "spec { tolerations { operator: 'Exists' } }");
  cluster_.Kill("node-1");
  cluster_.RunFor(absl::Seconds(5));
  EXPECT_EQ(Endpoints(), Names{"a unready"});
  Delete(kinds::kNode, {"", "node-1"});
  EXPECT_EQ(Endpoints(), Names{});
}

TEST_F(EndpointSlicesTest, HoldAHundredEachAndGoWithTheService) {
  Create(MakeReplicaSet("web", 230));
  ASSERT_TRUE(cluster_.RunUntil([&] { return ReadyPods().size() == 230; }));
  cluster_.Settle();
  EXPECT_EQ(Endpoints(), ReadyPods());
  EXPECT_GE(Slices().size(), 3);
  for (const ObjectPtr& slice : Slices()) {
    EXPECT_LE(slice->As<v1::EndpointSlice>().endpoints_size(), 100);
  }

  Delete(kinds::kEndpointSlice, Slices().at(0)->key());
  EXPECT_EQ(Endpoints(), ReadyPods());
  Delete(kinds::kService, Key("web"));
  EXPECT_EQ(Slices().size(), 0);
}

TEST_F(EndpointSlicesTest, OutliveAServiceThatOrphansThem) {
  StartPod("a", "web");
  Delete(kinds::kService, Key("web"), Propagation::kOrphan);
  ASSERT_EQ(Slices().size(), 1);
  EXPECT_EQ(Slices()[0]->controller(), nullptr);
  EXPECT_EQ(Endpoints(), Names{"a"});
}

TEST_F(EndpointSlicesTest, AreNotWrittenForOtherPodsOrARestart) {
  StartPod("a", "web");
  const Revision before = Slices().at(0)->revision();
  StartPod("b", "db");
  cluster_.Kill("controller-manager");
  cluster_.Start("controller-manager");
  cluster_.RunFor(absl::Seconds(30));
  ASSERT_EQ(Slices().size(), 1);
  EXPECT_EQ(Slices().at(0)->revision(), before);
}

}  // namespace
}  // namespace pinnace::test
