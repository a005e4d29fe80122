#include "services/kubelet-agent/network/pod_network.h"

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <absl/strings/substitute.h>

#include "libs/base/files.h"
#include "libs/base/subprocess.h"
#include "libs/client/informer.h"
#include "services/kubelet-agent/network/converger.h"
#include "services/kubelet-agent/network/dns_keeper.h"
#include "services/kubelet-agent/network/peer_routes.h"
#include "services/kubelet-agent/network/service_rules.h"
#include "services/kubelet-agent/network/udp_flows.h"

namespace pinnace {
namespace {

constexpr char kCniConfigPath[] = "/etc/cni/net.d/10-pinnace.conflist";
// The record of addresses in use is under /run, since no pod outlives the machine.
constexpr char kCniConfig[] = R"({
  "cniVersion": "1.0.0",
  "name": "pinnace",
  "plugins": [
    {
      "type": "ptp",
      "ipam": {
        "type": "host-local",
        "subnet": "$0",
        "dataDir": "/run/pinnace/addresses",
        "routes": [{"dst": "0.0.0.0/0"}]
      }
    },
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
)";

// Changes that come this close together are applied as one.
constexpr absl::Duration kGathering = absl::Milliseconds(5);
// Routes vanish with their interface, and looking costs only the read of a small file.
constexpr absl::Duration kRouteRecheck = absl::Milliseconds(250);
constexpr absl::Duration kRuleRecheck = absl::Seconds(30);

class PodNetwork {
 public:
  PodNetwork(Environment env, Client& client, EventLoop& loop, std::string node_name,
             Ipv4Range own_pods)
      : env_(env),
        loop_(loop),
        node_name_(std::move(node_name)),
        own_pods_(own_pods),
        informer_(env, client),
        routes_(env.executor, "route to the other nodes", kRouteRecheck,
                std::bind_front(&PodNetwork::ApplyRoutes, this)),
        rules_(env.executor, "load the rules of Services", kRuleRecheck,
               std::bind_front(&PodNetwork::ApplyRules, this)),
        flows_(env.executor, "forget stale UDP flows", kRuleRecheck,
               std::bind_front(&PodNetwork::ForgetStaleFlows, this)),
        dns_(loop) {
    informer_.OnChange(kinds::kNode, [this](const ObjectPtr& before, const ObjectPtr& after) {
      if ((before && RunsRealPods(*before)) || (after && RunsRealPods(*after))) PlanSoon();
    });
    for (const Kind* kind : {&kinds::kService, &kinds::kEndpointSlice}) {
      informer_.OnChange(*kind, [this](const ObjectPtr&, const ObjectPtr&) { PlanSoon(); });
    }
    informer_.OnConnectionChange([this] { PlanSoon(); });
    informer_.Start();
  }

 private:
  struct Rules {
    std::string script;
    UdpTargets udp;

    friend bool operator==(const Rules&, const Rules&) = default;
  };

  void PlanSoon() {
    if (!gathering_) gathering_ = env_.executor.RunAfter(kGathering, [this] { Plan(); });
  }

  void Plan() {
    gathering_.reset();
    if (!informer_.connected()) return;
    const NetworkView view = ViewNetwork({.nodes = informer_.cache(kinds::kNode),
                                          .services = informer_.cache(kinds::kService),
                                          .slices = informer_.cache(kinds::kEndpointSlice)},
                                         node_name_, own_pods_);
    routes_.Want(view.peers);
    rules_.Want({RenderServiceRules(view), UdpTargetsOf(view)});
    dns_.Want(RenderDnsRecords(view.services));
  }

  Handle Run(const std::vector<std::string>& command, std::string input, OnApplied done) {
    return RunProgram(loop_, command, std::move(input),
                      [done = std::move(done)](const absl::StatusOr<std::string>& output) mutable {
                        done(output.status());
                      });
  }

  void ApplyRoutes(const std::vector<PeerRoute>& peers, OnApplied done) {
    const absl::StatusOr<std::string> table = ReadFile("/proc/net/route");
    if (!table.ok()) return done(table.status());
    std::string commands = PlanRoutes(*table, peers);
    if (commands.empty()) return done(absl::OkStatus());
    // With -force, one peer that is out of reach does not hold up the others.
    ip_ = Run({"ip", "-force", "-batch", "-"}, std::move(commands), std::move(done));
  }

  void ApplyRules(const Rules& rules, OnApplied done) {
    nft_ = Run({"nft", "-f", "-"}, rules.script,
               [this, &rules, done = std::move(done)](const absl::Status& status) mutable {
                 // No sooner, or the old rules would make the same flows again.
                 if (status.ok()) flows_.Want(rules.udp);
                 done(status);
               });
  }

  void ForgetStaleFlows(const UdpTargets& targets, OnApplied done) {
    // A node port that has gone is known only from before.
    UdpTargets fronts = targets;
    for (const auto& [front, backends] : swept_) fronts.try_emplace(front);
    conntrack_ = RunProgram(
        loop_, {"conntrack", "--dump", "--proto=udp"}, "",
        [this, &targets, fronts = std::move(fronts),
         done = std::move(done)](const absl::StatusOr<std::string>& listing) mutable {
          if (!listing.ok()) return done(listing.status());
          Forget(StaleUdpFlows(*listing, fronts),
                 [this, &targets, done = std::move(done)](const absl::Status& status) mutable {
                   if (status.ok()) swept_ = targets;
                   done(status);
                 });
        });
  }

  void Forget(std::set<UdpFlow> flows, OnApplied done) {
    if (flows.empty()) return done(absl::OkStatus());
    const UdpFlow flow = flows.extract(flows.begin()).value();
    conntrack_ = Run(CommandToForget(flow), "",
                     [this, rest = std::move(flows),
                      done = std::move(done)](const absl::Status& status) mutable {
                       if (!status.ok()) return done(status);
                       Forget(std::move(rest), std::move(done));
                     });
  }

  Environment env_;
  EventLoop& loop_;
  const std::string node_name_;
  const Ipv4Range own_pods_;
  Informer informer_;
  std::optional<Timer> gathering_;

  Converger<std::vector<PeerRoute>> routes_;
  Converger<Rules> rules_;
  Converger<UdpTargets> flows_;
  UdpTargets swept_;
  DnsKeeper dns_;
  Handle ip_;
  Handle nft_;
  Handle conntrack_;
};

}  // namespace

absl::StatusOr<Handle> StartPodNetwork(Environment env, Client& client, EventLoop& loop,
                                       const PodNetworkOptions& options) {
  const std::optional<Ipv4Range> pods = Ipv4Range::Parse(options.pod_cidr);
  if (!pods || pods->prefix_length > 30 || pods->Overlaps(kServiceRange)) {
    return absl::InvalidArgumentError(absl::Substitute(
        "--pod-cidr: \"$0\" must be an IPv4 range of at least four addresses outside $1, such as "
        "10.244.1.0/24",
        options.pod_cidr, kServiceRange.ToString()));
  }
  const absl::Status written =
      WriteFile(kCniConfigPath, absl::Substitute(kCniConfig, pods->ToString()), 0644,
                Durability::kRemadeAtStart);
  if (!written.ok()) return written;
  auto network = std::make_unique<PodNetwork>(env, client, loop, options.node_name, *pods);
  return Handle([network = std::move(network)]() mutable { network.reset(); });
}

}  // namespace pinnace
