// A cordoned node takes only pods that tolerate the taint that stands for a cordon.

#include <memory>

#include "libs/object/well_known.h"
#include "libs/views/taints.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

class NodeUnschedulable final : public Rule {
 public:
  explicit NodeUnschedulable(const ClusterIndex& index) : nodes_(index.nodes()) {
    cordon_.set_key(kUnschedulableTaint);
    cordon_.set_effect(kNoSchedule);
  }

  absl::string_view name() const override { return "NodeUnschedulable"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    if (FindToleration(*candidate.pod.tolerations, cordon_) != nullptr) return;
    const bool rejected = sieve.Reject(nodes_.cordoned(), "node(s) were unschedulable");
    if (rejected) sieve.RetryOn(Signal::kNodeTaints);
  }

 private:
  const NodeTable& nodes_;
  v1::Taint cordon_;
};

}  // namespace

std::unique_ptr<Rule> MakeNodeUnschedulable(const ClusterIndex& index,
                                            const RuleOptions& /*options*/) {
  return std::make_unique<NodeUnschedulable>(index);
}

}  // namespace pinnace::scheduler
