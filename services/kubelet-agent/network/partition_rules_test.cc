#include "services/kubelet-agent/network/partition_rules.h"

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/kubelet-agent/network/peer_routes.h"

namespace pinnace::kubelet_agent {
namespace {

TEST(PartitionRulesTest, NamesThePeersThatTheKernelHasRoutesTo) {
  const std::string default_route = "eth0\t00000000\t010012AC\t0003\t0\t0\t0\t00000000\n";
  const struct {
    std::string name;
    std::string routes;
    std::string pods;
    std::string nodes;
  } cases[] = {
      {"alone", default_route, "flags interval; }", "other-nodes { type ipv4_addr; }"},
      {"two peers",
       default_route + "eth0\t0002F40A\t020012AC\t0003\t0\t0\t244\t00FFFFFF\n"
                       "eth0\t0003F40A\t030012AC\t0003\t0\t0\t244\t00FFFFFF\n",
       "elements = { 10.244.2.0/24, 10.244.3.0/24 };", "elements = { 172.18.0.2, 172.18.0.3 };"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const std::string script =
        RenderPartitionRules(*Ipv4Range::Parse("10.244.1.0/24"), PeersIn(c.routes), {10250, 21051});
    EXPECT_THAT(script, testing::HasSubstr(c.pods));
    EXPECT_THAT(script, testing::HasSubstr(c.nodes));
    EXPECT_THAT(script, testing::HasSubstr("dport { 22, 2379, 2380, 10250, 21051, 21052, 21443 }"));
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
