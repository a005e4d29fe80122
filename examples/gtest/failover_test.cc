// Each test gets a cluster of three nodes, and an hour of its time takes a fraction of a second.

#include "tools/simulation/cluster_test.h"

namespace {

using Failover = pinnace::ClusterTest;

constexpr char kWeb[] = R"(
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
)";

TEST_F(Failover, ReplacesThePodsOfADeadNode) {
  ASSERT_TRUE(Apply(kWeb));
  const std::string node(ReadyPods("app=web").at(0)->node_name());

  cluster().StopNode(node);

  EXPECT_TRUE(Eventually([&] { return ReadyPods("app=web").size() < 3; }, absl::Seconds(5)));
  EXPECT_TRUE(Eventually([&] { return ReadyPods("app=web").size() == 3; }, absl::Seconds(5)));
  for (const pinnace::ObjectPtr& pod : ReadyPods("app=web")) EXPECT_NE(pod->node_name(), node);
}

TEST_F(Failover, KeepsItsPodsWhileTheControllersAreCutOff) {
  ASSERT_TRUE(Apply(kWeb));

  ASSERT_TRUE(cluster()
                  .Inject(pinnace::MakeFault("controller-manager", pinnace::v1::Fault::PARTITION))
                  .ok());

  EXPECT_TRUE(Always([&] { return ReadyPods("app=web").size() == 3; }, absl::Minutes(5)));
}

}  // namespace
