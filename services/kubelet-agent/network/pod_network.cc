#include "services/kubelet-agent/network/pod_network.h"

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "libs/base/files.h"
#include "libs/base/subprocess.h"
#include "libs/client/informer.h"
#include "libs/client/trimmed_client.h"
#include "services/kubelet-agent/health_tracker.h"
#include "services/kubelet-agent/network/dns_publisher.h"
#include "services/kubelet-agent/network/local_addresses.h"
#include "services/kubelet-agent/network/peer_routes.h"
#include "services/kubelet-agent/network/reconciler.h"
#include "services/kubelet-agent/network/service_rules.h"
#include "services/kubelet-agent/network/udp_flows.h"

namespace pinnace::kubelet_agent {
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
constexpr absl::Duration kSyncDelay = absl::Milliseconds(5);
// Routes vanish with their interface, and checking them costs only the read of a small file.
constexpr absl::Duration kRouteRecheck = absl::Milliseconds(250);
constexpr absl::Duration kRuleRecheck = absl::Seconds(30);
constexpr absl::Duration kMachineRecheck = absl::Seconds(1);

// A /30 has four addresses, which is enough for the gateway and one pod.
constexpr int kLongestPodPrefix = 30;

// Does the jobs of a CNI daemon, of kube-proxy and of cluster DNS for one node.
class PodNetwork {
 public:
  PodNetwork(Environment env, Client& client, EventLoop& loop, const PodNetworkOptions& options,
             Ipv4Range own_pods)
      : env_(env),
        loop_(loop),
        node_name_(options.node_name),
        own_pods_(own_pods),
        on_health_(options.on_health),
        trimmed_(client, TrimForNetwork),
        informer_(env, trimmed_),
        routes_(env.executor, "route to the other nodes", kRouteRecheck,
                std::bind_front(&PodNetwork::ApplyRoutes, this)),
        rules_(env.executor, "load the rules of Services", kRuleRecheck,
               std::bind_front(&PodNetwork::ApplyRules, this)),
        flows_(env.executor, "forget stale UDP flows", kRuleRecheck,
               std::bind_front(&PodNetwork::ClearStaleFlows, this)),
        dns_(loop) {
    informer_.OnChange(kinds::kNode, [this](const ObjectPtr& before, const ObjectPtr& after) {
      if ((before && RunsRealPods(*before)) || (after && RunsRealPods(*after))) SyncSoon();
    });
    for (const Kind* kind : {&kinds::kService, &kinds::kEndpointSlice}) {
      informer_.OnChange(*kind, [this](const ObjectPtr&, const ObjectPtr&) { SyncSoon(); });
    }
    informer_.OnConnectionChange([this] { SyncSoon(); });
    informer_.Start();
    CheckMachine();
  }

 private:
  struct Rules {
    std::string script;
    UdpTargets udp;

    friend bool operator==(const Rules&, const Rules&) = default;
  };

  void SyncSoon() {
    if (!next_sync_) {
      next_sync_ = env_.executor.RunAfter(kSyncDelay, [this] { Sync(); });
    }
  }

  void Sync() {
    next_sync_.reset();
    if (!informer_.connected()) return;
    view_ = ViewNetwork({.nodes = informer_.cache(kinds::kNode),
                         .services = informer_.cache(kinds::kService),
                         .slices = informer_.cache(kinds::kEndpointSlice)},
                        node_name_, own_pods_);
    routes_.SetDesired(view_->peers);
    UpdateDesiredRules();
    dns_.SetDesired(RenderDnsRecords(view_->services));
  }

  void UpdateDesiredRules() {
    if (!view_) return;
    rules_.SetDesired({RenderServiceRules(*view_, node_port_addresses_), UdpTargetsOf(*view_)});
  }

  // Checks what can change without an event from the cluster: the DNS server, and local addresses.
  void CheckMachine() {
    next_check_ = env_.executor.RunAfter(kMachineRecheck, [this] { CheckMachine(); });
    RecordHealth(dns_health_, DnsPublisher::CheckServer());

    const absl::StatusOr<std::set<Ipv4Address>> local = LocalAddresses();
    if (!local.ok()) {
      Log(LogLevel::kWarning, local.status().message());
      return;
    }
    std::set<Ipv4Address> addresses = NodePortAddresses(*local, own_pods_);
    if (addresses == node_port_addresses_) return;
    node_port_addresses_ = std::move(addresses);
    UpdateDesiredRules();
  }

  void RecordHealth(HealthTracker& part, absl::Status result) {
    if (!result.ok()) {
      result = absl::UnavailableError(absl::StrCat("network is not ready: ", result.message()));
    }
    const bool changed = part.Record(std::move(result), env_.clock.Now());
    if (!changed) return;
    on_health_(WorstOf({rules_health_.health(), routes_health_.health(), dns_health_.health()}));
  }

  // Runs a program whose output is not needed.
  Handle Run(const std::vector<std::string>& command, std::string input, OnApplied done) {
    return RunProgram(loop_, command, std::move(input),
                      [done = std::move(done)](const absl::StatusOr<std::string>& output) mutable {
                        done(output.status());
                      });
  }

  void ApplyRoutes(const std::vector<PeerRoute>& peers, OnApplied done) {
    done = [this, done = std::move(done)](const absl::Status& status) mutable {
      const bool refused_by_kernel = absl::IsUnknown(status);
      RecordHealth(routes_health_, refused_by_kernel ? absl::OkStatus() : status);
      done(status);
    };
    const absl::StatusOr<std::string> table = ReadFile(kRouteTablePath);
    if (!table.ok()) {
      done(table.status());
      return;
    }
    std::string commands = PlanRoutes(*table, peers);
    if (commands.empty()) {
      done(absl::OkStatus());
      return;
    }
    // With -force, one peer that is out of reach does not hold up the others.
    ip_ = Run({"ip", "-force", "-batch", "-"}, std::move(commands), std::move(done));
  }

  void ApplyRules(const Rules& rules, OnApplied done) {
    nft_ = Run({"nft", "-f", "-"}, rules.script,
               [this, &rules, done = std::move(done)](const absl::Status& outcome) mutable {
                 // Flows are cleared only now, as the old rules would have made them again.
                 if (outcome.ok()) flows_.SetDesired(rules.udp);
                 const absl::Status status = ExplainLoadFailure(outcome);
                 RecordHealth(rules_health_, status);
                 done(status);
               });
  }

  void ClearStaleFlows(const UdpTargets& targets, OnApplied done) {
    // A node port that has gone is no longer in `targets`, but its flows must be cleared too.
    UdpTargets to_check = targets;
    for (const auto& [frontend, backends] : cleared_) to_check.try_emplace(frontend);
    OnApplied on_cleared = [this, &targets,
                            done = std::move(done)](const absl::Status& status) mutable {
      if (status.ok()) cleared_ = targets;
      done(status);
    };
    auto on_listed = [this, to_check = std::move(to_check), on_cleared = std::move(on_cleared)](
                         const absl::StatusOr<std::string>& listing) mutable {
      if (!listing.ok()) {
        on_cleared(listing.status());
        return;
      }
      DeleteFlows(StaleUdpFlows(*listing, to_check), std::move(on_cleared));
    };
    conntrack_ = RunProgram(loop_, {"conntrack", "--dump", "--proto=udp"}, /*input=*/"",
                            std::move(on_listed));
  }

  // Deletes the flows' conntrack entries, one at a time, and stops at the first failure.
  void DeleteFlows(std::set<UdpFlow> flows, OnApplied done) {
    if (flows.empty()) {
      done(absl::OkStatus());
      return;
    }
    const UdpFlow flow = flows.extract(flows.begin()).value();
    conntrack_ = Run(CommandToDeleteFlow(flow), "",
                     [this, rest = std::move(flows),
                      done = std::move(done)](const absl::Status& status) mutable {
                       if (!status.ok()) {
                         done(status);
                         return;
                       }
                       DeleteFlows(std::move(rest), std::move(done));
                     });
  }

  Environment env_;
  EventLoop& loop_;
  const std::string node_name_;
  const Ipv4Range own_pods_;
  const std::function<void(std::optional<absl::Status>)> on_health_;
  TrimmedClient trimmed_;
  Informer informer_;
  std::optional<Timer> next_sync_;   // Present while a sync is scheduled.
  std::optional<NetworkView> view_;  // Absent until the cluster has been read.
  std::set<Ipv4Address> node_port_addresses_;
  Timer next_check_;
  HealthTracker routes_health_;
  HealthTracker rules_health_;
  HealthTracker dns_health_;

  Reconciler<std::vector<PeerRoute>> routes_;
  Reconciler<Rules> rules_;
  Reconciler<UdpTargets> flows_;
  UdpTargets cleared_;  // The targets for which stale flows were last cleared.
  DnsPublisher dns_;
  // The programs that are running.
  Handle ip_;
  Handle nft_;
  Handle conntrack_;
};

}  // namespace

absl::StatusOr<Handle> StartPodNetwork(Environment env, Client& client, EventLoop& loop,
                                       const PodNetworkOptions& options) {
  const std::optional<Ipv4Range> pods = Ipv4Range::Parse(options.pod_cidr);
  if (!pods || pods->prefix_length > kLongestPodPrefix || pods->Overlaps(kServiceRange)) {
    return absl::InvalidArgumentError(absl::Substitute(
        "--pod-cidr: \"$0\" must be an IPv4 range of at least four addresses outside $1, such as "
        "10.244.1.0/24",
        options.pod_cidr, kServiceRange.ToString()));
  }
  const absl::Status written =
      WriteFile(kCniConfigPath, absl::Substitute(kCniConfig, pods->ToString()), 0644,
                Durability::kRemadeAtStart);
  if (!written.ok()) return written;
  auto network = std::make_unique<PodNetwork>(env, client, loop, options, *pods);
  return Handle([network = std::move(network)]() mutable { network.reset(); });
}

}  // namespace pinnace::kubelet_agent
