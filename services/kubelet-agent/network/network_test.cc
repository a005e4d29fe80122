#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/service.pb.h"
#include "services/kubelet-agent/network/backend_choice.h"
#include "services/kubelet-agent/network/dns_records.h"
#include "services/kubelet-agent/network/local_addresses.h"
#include "services/kubelet-agent/network/peer_routes.h"
#include "services/kubelet-agent/network/reconciler.h"
#include "services/kubelet-agent/network/service_rules.h"
#include "services/kubelet-agent/network/udp_flows.h"
#include "tests/support/builders.h"

namespace pinnace::kubelet_agent {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// A cluster as seen from the node "here". The node "there" is real too, and "pretend" is simulated.
class SmallCluster {
 public:
  SmallCluster() {
    Node("here", "10.244.1.0/24", "172.18.0.1");
    Node("there", "10.244.2.0/24", "172.18.0.2");
    nodes_.Put(Object::From(test::FromText<v1::Node>("metadata { name: 'pretend' }")));
  }

  SmallCluster& Node(const std::string& name, const std::string& pods, const std::string& address) {
    nodes_.Put(Object::From(test::FromText<v1::Node>(absl::StrCat(
        "metadata { name: '", name, "' creation_timestamp { seconds: ", nodes_.size() + 1,
        " } } spec { pod_cidr: '", pods, "' } status { addresses { type: 'InternalIP' address: '",
        address, "' } daemon_endpoints { kubelet_endpoint { port: 10250 } } }"))));
    return *this;
  }

  SmallCluster& Service(const std::string& name, const std::string& spec) {
    services_.Put(Object::From(test::FromText<v1::Service>(
        absl::StrCat("metadata { namespace: 'shop' name: '", name, "' } spec { ", spec, " }"))));
    return *this;
  }

  // Adds an EndpointSlice of the Service "web".
  SmallCluster& Slice(const std::string& content) {
    auto slice = test::FromText<v1::EndpointSlice>("address_type: 'IPv4' " + content);
    slice.mutable_metadata()->set_namespace_("shop");
    slice.mutable_metadata()->set_name(absl::StrCat("web-", slices_.size()));
    (*slice.mutable_metadata()->mutable_labels())[kServiceNameLabel] = "web";
    slices_.Put(Object::From(slice));
    return *this;
  }

  NetworkView View() const {
    return ViewNetwork({nodes_, services_, slices_}, "here", *Ipv4Range::Parse("10.244.1.0/24"));
  }

 private:
  ObjectTable nodes_;
  ObjectTable services_;
  ObjectTable slices_;
};

// Returns the text of an endpoint.
std::string At(const std::string& address, const std::string& node, const std::string& more = "") {
  return absl::StrCat("endpoints { addresses: '", address, "' node_name: '", node, "' ", more, "}");
}

const std::string kWeb =
    "cluster_ip: '10.96.0.20' ports { name: 'http' protocol: 'TCP' port: 80 node_port: 30080 } ";
const std::string kHttp = "ports { name: 'http' protocol: 'TCP' port: 8080 } ";
const std::string kHere = At("10.244.1.2", "here");
const std::string kThere = At("10.244.2.2", "there");
const std::string kUnready = "conditions { ready: false serving: false }";
const std::string kDraining = "conditions { ready: false serving: true terminating: true }";

TEST(NetworkViewTest, ChoosesWhoGetsNewConnections) {
  const struct {
    std::string name;
    std::string slice;
    std::string want;
    Reach reach = Reach::kCluster;
  } cases[] = {
      {"ready by default", kHttp + kThere + kHere, " 10.244.1.2:8080 10.244.2.2:8080"},
      {"listed twice", kHttp + kHere + kHere, " 10.244.1.2:8080"},
      {"not ready", kHttp + At("10.244.1.2", "here", kUnready), ""},
      {"ready comes first", kHttp + At("10.244.1.2", "here", kDraining) + kThere,
       " 10.244.2.2:8080"},
      {"terminating at a pinch", kHttp + At("10.244.1.2", "here", kDraining), " 10.244.1.2:8080"},
      {"terminating and local", kHttp + At("10.244.1.2", "here", kDraining) + kThere,
       " 10.244.1.2:8080", Reach::kThisNode},
      {"simulated", kHttp + At("10.1.0.2", "pretend"), ""},
      {"on no node", kHttp + "endpoints { addresses: '192.0.2.1' }", " 192.0.2.1:8080"},
      {"no address", kHttp + At("1.2.3.4 }; flush ruleset", "here"), ""},
      {"another port", "ports { name: 'admin' protocol: 'TCP' port: 1 }" + kHere, ""},
      {"another protocol", "ports { name: 'http' protocol: 'UDP' port: 1 }" + kHere, ""},
      {"no port number", "ports { name: 'http' protocol: 'TCP' port: 70000 }" + kHere, ""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const NetworkView view = SmallCluster().Service("web", kWeb).Slice(c.slice).View();
    std::string text;
    for (const Ipv4Port& target : TargetsOf(view.services.at(0).ports.at(0), c.reach)) {
      absl::StrAppend(&text, " ", target.address.ToString(), ":", target.port);
    }
    EXPECT_EQ(text, c.want);
  }
}

TEST(NetworkViewTest, IgnoresAPeerThatClaimsWhatIsTaken) {
  for (const char* pods : {"10.244.1.128/25", "10.244.2.0/24", "10.96.4.0/24", "172.18.0.0/24",
                           "0.0.0.0/0", "fd00::/64"}) {
    SCOPED_TRACE(pods);
    const NetworkView view = SmallCluster().Node("a-later-one", pods, "172.18.0.0").View();
    EXPECT_EQ(PlanRoutes("", view.peers),
              "route replace 10.244.2.0/24 via 172.18.0.2 metric 244\n");
  }
}

TEST(PeerRoutesTest, ChangesOnlyItsOwnRoutesThatAreWrong) {
  const auto route = [](const char* range, const char* gateway, const char* metric) {
    return absl::StrCat("eth0\t", range, "\t", gateway, "\t0003\t0\t0\t", metric,
                        "\t00FFFFFF\t0\n");
  };
  const std::string right = route("0002F40A", "020012AC", "244");
  const struct {
    std::string table;
    std::string want;
  } cases[] = {
      {right + route("0003F40A", "030012AC", "0"), ""},
      {right + route("0003F40A", "030012AC", "244"), "route delete 10.244.3.0/24 metric 244\n"},
      {route("0002F40A", "090012AC", "244"),
       "route replace 10.244.2.0/24 via 172.18.0.2 metric 244\n"},
  };
  for (const auto& c : cases) EXPECT_EQ(PlanRoutes(c.table, SmallCluster().View().peers), c.want);
}

TEST(ServiceRulesTest, FollowTheSpec) {
  const struct {
    std::string more;
    std::string want;
  } cases[] = {
      {"", "10.96.0.20 . tcp . 80 : goto any/shop/web/tcp/80\n"},
      {"", "random map { 0-2147483647 : 10.244.1.2 . 8080, 2147483648-4294967295 : 10.244.2.2 "},
      {"", "set node-addresses {\n    type ipv4_addr\n    elements = {\n      172.18.0.1\n"},
      {"", "tcp . 30080 : goto node-port/shop/web/tcp/80\n"},
      {"", "{\n    meta mark set meta mark | 0x4000 goto any/shop/web/tcp/80\n  }"},
      {"", "{\n      10.244.1.2 . 10.244.1.2\n    }"},
      {"session_affinity: 'ClientIP'", "ip saddr & 0.0.7.31 map { 0.0.0.0 : 10.244.1.2 . 8080, "},
      {"internal_traffic_policy: 'Local'", "10.96.0.20 . tcp . 80 : goto local/shop/web/tcp/80\n"},
      {"internal_traffic_policy: 'Local'", "map { 0-4294967295 : 10.244.1.2 . 8080 }\n"},
      {"external_traffic_policy: 'Local'", "\n    goto local/shop/web/tcp/80\n"},
  };
  for (const auto& c : cases) {
    const NetworkView view =
        SmallCluster().Service("web", kWeb + c.more).Slice(kHttp + kHere + kThere).View();
    const std::string rules = RenderServiceRules(view, {*Ipv4Address::Parse("172.18.0.1")});
    EXPECT_THAT(rules, HasSubstr(c.want));
    EXPECT_THAT(rules, Not(testing::ContainsRegex("fib |numgen |jhash ")));
  }
  EXPECT_THAT(RenderServiceRules(SmallCluster().Service("web", kWeb).View(), {}),
              Not(HasSubstr("web")));
}

TEST(ServiceRulesTest, AFailureToLoadNamesTheRuleAndTheFix) {
  const std::pair<absl::Status, std::string> cases[] = {
      {absl::OkStatus(), "^$"},
      {absl::NotFoundError("cannot run nft"), "^cannot run nft; install nftables$"},
      {absl::UnknownError("nft failed: Error: no\n    reject\n    ^^^^^^\nError: nor this"),
       "^nft failed: Error: no in `reject`; the agent needs .* NFT_REJECT$"},
  };
  for (const auto& [outcome, want] : cases) {
    EXPECT_THAT(std::string(ExplainLoadFailure(outcome).message()), testing::ContainsRegex(want));
  }
}

TEST(BackendChoiceTest, DealsClientsEvenly) {
  for (const uint16_t count : {2, 3, 4, 7, 8}) {
    SCOPED_TRACE(count);
    std::vector<Ipv4Port> targets;
    for (uint16_t port = 0; port < count; ++port) targets.push_back({.port = port});
    const std::string rule = PickByClient(targets);
    const auto target_of = [&](int subnet, int host) {
      const std::string key = absl::StrCat(" 0.0.", subnet, ".", host, " : 0.0.0.0 . ");
      return rule.at(rule.find(key) + key.size());
    };
    std::map<char, int> shares;
    for (int subnet = 0; subnet < 8; ++subnet) {
      for (int host = 0; host < 32; ++host) ++shares[target_of(subnet, host)];
    }
    EXPECT_EQ(shares.size(), count);
    for (const auto& [target, share] : shares) EXPECT_NEAR(share, 256.0 / count, 0.99);
    EXPECT_NE(target_of(1, 2), target_of(1, 3));
    EXPECT_NE(target_of(1, 2), target_of(2, 2));
  }
}

TEST(LocalAddressesTest, NodePortsAreOnAllButLoopbackAndDns) {
  std::set<Ipv4Address> local;
  for (const char* address : {"127.0.0.1", "10.96.0.10", "172.18.0.1", "192.0.2.1"}) {
    local.insert(*Ipv4Address::Parse(address));
  }
  std::string text;
  for (const Ipv4Address address : NodePortAddresses(local, *Ipv4Range::Parse("10.244.1.0/24"))) {
    absl::StrAppend(&text, " ", address.ToString());
  }
  EXPECT_EQ(text, " 10.244.1.1 172.18.0.1 192.0.2.1");
}

TEST(UdpFlowsTest, AreStaleWhenTheyLeadAstray) {
  const UdpTargets targets =
      UdpTargetsOf(SmallCluster()
                       .Service("web",
                                "cluster_ip: '10.96.0.20' ports { protocol: 'UDP' port: 53 } "
                                "ports { name: 'b' protocol: 'UDP' port: 54 node_port: 30054 }")
                       .Slice("ports { protocol: 'UDP' port: 5353 }" + kHere)
                       .View());
  const struct {
    std::string asked;
    int port;
    std::string answering;
    int answering_port;
    bool stale;
  } cases[] = {
      {"10.96.0.20", 53, "10.244.1.2", 5353, false},
      {"10.96.0.20", 53, "10.244.1.3", 5353, true},
      {"10.96.0.20", 53, "10.244.1.2", 53, true},
      {"10.96.0.20", 53, "10.96.0.20", 53, true},
      {"10.96.0.21", 53, "10.244.1.2", 5353, true},
      {"10.96.0.10", 53, "10.96.0.10", 53, false},
      {"172.18.0.1", 30054, "10.244.1.2", 54, true},
      {"172.18.0.1", 30054, "172.18.0.1", 30054, false},
      {"10.244.2.2", 53, "10.244.2.2", 53, false},
  };
  for (const auto& c : cases) {
    const std::string line =
        absl::StrCat("udp      17 29 src=10.244.1.9 dst=", c.asked, " sport=4000 dport=", c.port,
                     " [UNREPLIED] src=", c.answering, " dst=10.244.1.9 sport=", c.answering_port,
                     " dport=4000 mark=0 use=1\n");
    EXPECT_EQ(!StaleUdpFlows(line, targets).empty(), c.stale) << line;
  }
}

TEST(DnsRecordsTest, NameEachKindOfService) {
  const auto alias = [](const std::string& target) {
    return "type: 'ExternalName' external_name: '" + target + "'";
  };
  const struct {
    std::string spec;
    std::string want;  // With "@" for the Service's full name.
  } cases[] = {
      {kWeb, "10.96.0.20 @\nsrv-host=_http._tcp.@,@,80,0,100\n"},
      {"cluster_ip: '10.96.0.20' ports { protocol: 'TCP' port: 80 }", "10.96.0.20 @\n"},
      {"cluster_ip: 'None' ports { name: 'http' protocol: 'TCP' port: 80 }",
       "10.244.2.2 10-244-2-2.@ @\n10.244.1.2 db-0.@ @\n"
       "srv-host=_http._tcp.@,10-244-2-2.@,8080,0,100\nsrv-host=_http._tcp.@,db-0.@,8080,0,100\n"},
      {"cluster_ip: 'None'", "10.244.2.2 10-244-2-2.@ @\n10.244.1.2 db-0.@ @\n"},
      {alias("example.com."), "cname=@,example.com,5\nexample.com"},
      {alias("db.shop.svc.cluster.local"), "cname=@,db.shop.svc.cluster.local,5\n"},
      {alias("web.shop.svc.cluster.local"), ""},
      {alias("a.com\\nconf-file=/x"), ""},
      {alias(std::string(64, 'a') + ".com"), ""},
  };
  const std::string slice = kHttp + At("10.244.1.2", "here", "hostname: 'db-0'") + kThere +
                            At("10.244.2.3", "there", kDraining) + At("10.1.0.2", "pretend");
  for (const auto& c : cases) {
    SCOPED_TRACE(c.spec);
    const DnsRecords records =
        RenderDnsRecords(SmallCluster().Service("web", c.spec).Slice(slice).View().services);
    EXPECT_EQ(records.hosts + records.settings + absl::StrJoin(records.outside_names, " "),
              absl::StrJoin(absl::StrSplit(c.want, '@'), "web.shop.svc.cluster.local"));
  }
}

TEST(ReconcilerTest, AppliesTheLatestStateUntilItHolds) {
  VirtualTime time;
  std::string applied;
  OnApplied end;
  Reconciler<char> reconciler(time, "test", absl::Seconds(30), [&](char state, OnApplied done) {
    applied += state;
    end = std::move(done);
  });
  const auto after = [&](absl::Duration span) {
    time.RunFor(span);
    return std::exchange(applied, "");
  };
  EXPECT_EQ(after(absl::Hours(1)), "");

  reconciler.SetDesired('a');
  reconciler.SetDesired('b');
  EXPECT_EQ(after(absl::ZeroDuration()), "b");
  reconciler.SetDesired('c');
  reconciler.SetDesired('d');
  EXPECT_EQ(after(absl::Hours(1)), "");
  end(absl::OkStatus());
  EXPECT_EQ(after(absl::ZeroDuration()), "d");

  end(absl::UnknownError("no"));
  EXPECT_EQ(after(absl::Milliseconds(49)), "");
  EXPECT_EQ(after(absl::Milliseconds(1)), "d");

  end(absl::OkStatus());
  reconciler.SetDesired('d');
  EXPECT_EQ(after(absl::Seconds(29)), "");
  EXPECT_EQ(after(absl::Seconds(1)), "d");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
