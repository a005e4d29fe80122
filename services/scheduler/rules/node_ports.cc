// Two pods on one node cannot claim the same host port, protocol and address.

#include <memory>

#include "libs/views/host_ports.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

class NodePorts final : public Rule {
 public:
  explicit NodePorts(const ClusterIndex& index) : loads_(index.loads()) {}

  absl::string_view name() const override { return "NodePorts"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    NodeSet taken;
    for (const HostPort& port : candidate.pod.host_ports) taken |= loads_.NodesInConflictWith(port);
    const bool rejected =
        sieve.RejectCrowded(taken, "node(s) didn't have free ports for the requested pod ports");
    if (rejected) sieve.RetryOn(Signal::kPortsFreed);
  }

 private:
  const NodeLoads& loads_;
};

}  // namespace

std::unique_ptr<Rule> MakeNodePorts(const ClusterIndex& index, const RuleOptions& /*options*/) {
  return std::make_unique<NodePorts>(index);
}

}  // namespace pinnace::scheduler
