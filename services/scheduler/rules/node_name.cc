// A pod that names its node fits no other.

#include <memory>

#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

class NodeName final : public Rule {
 public:
  explicit NodeName(const ClusterIndex& index) : nodes_(index.nodes()) {}

  absl::string_view name() const override { return "NodeName"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    if (candidate.node_name.empty()) return;
    sieve.KeepOnly(nodes_.NodesNamed(candidate.node_name),
                   "node(s) didn't match the requested node name");
  }

 private:
  const NodeTable& nodes_;
};

}  // namespace

std::unique_ptr<Rule> MakeNodeName(const ClusterIndex& index, const RuleOptions& /*options*/) {
  return std::make_unique<NodeName>(index);
}

}  // namespace pinnace::scheduler
