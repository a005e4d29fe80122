#include "tools/local/cluster/up_plan.h"

#include <set>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/address.h"
#include "tests/support/status_matchers.h"

namespace pinnace::local {
namespace {

// Free ports are drawn at random, so only many plans can show that none is given out twice.
TEST(UpPlanTest, GivesNoPortToTwoServers) {
  const ClusterFolder folder(testing::TempDir() + "pinnace-no-such-cluster");
  const std::vector<int> asked = FreePorts(2);
  const UpOptions options = {
      .grpc_port = asked[0], .https_port = asked[1], .ha = true, .etcd_program = "true"};
  for (int i = 0; i < 2000; ++i) {
    const absl::StatusOr<UpReport> plan = PlanUp(folder, options);
    ASSERT_THAT(plan.status(), test::IsOk());
    const Settings& settings = plan->settings;
    const Ports second = settings.second_ports.value_or(settings.ports);
    std::set<int> ports = {settings.ports.grpc, settings.ports.https, second.grpc, second.https};
    ports.insert(settings.etcd.client_ports.begin(), settings.etcd.client_ports.end());
    ports.insert(settings.etcd.peer_ports.begin(), settings.etcd.peer_ports.end());
    ASSERT_THAT(ports, testing::SizeIs(10));
  }
}

}  // namespace
}  // namespace pinnace::local
