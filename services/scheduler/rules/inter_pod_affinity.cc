// Places a pod by the pods that are already in a node's domain, terminating ones included.
//
// A pod is "near" a node if it is in the node's domain. A node is rejected, in this order, if:
//   1. It is not near a pod that matches all the required affinity terms.
//   2. It is near a pod that a required anti-affinity term matches.
//   3. It is near a pod whose own required anti-affinity matches the pod being placed.
//
// A node's score adds up a weight for each pod near it that this pod prefers, and for each that
// prefers or requires this pod. The sums are then stretched to run from 0 to 100.

#include <memory>
#include <vector>

#include <absl/algorithm/container.h>

#include "services/scheduler/rules/normalize.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

void RejectUnlessNear(const PodTemplate& pod, Sieve& sieve) {
  const std::vector<TallyPtr>& required = pod.pod_affinity.required;
  if (required.empty()) return;
  // A group with affinity to itself could never start, so its first pod needs only a node with the
  // topology keys.
  const bool first_of_group =
      pod.label_class->IsIn(required.front()->set()) &&
      absl::c_all_of(required, [](const TallyPtr& pods) { return pods->by_domain().empty(); });
  NodeSet near = sieve.remaining();
  for (const TallyPtr& pods : required) {
    near &= first_of_group ? pods->topology().labelled() : pods->NodesNear();
  }
  const bool rejected = sieve.KeepOnly(near, "node(s) didn't match pod affinity rules");
  if (!rejected) return;
  for (const TallyPtr& pods : required) {
    sieve.RetryOn(pods->rose());
    sieve.RetryOn(pods->fell());
  }
}

void RejectIfNear(absl::Span<const Tally* const> tallies, absl::string_view reason, Sieve& sieve) {
  NodeSet near;
  for (const Tally* pods : tallies) near |= pods->NodesNear();
  const bool rejected = sieve.RejectCrowded(near, reason);
  if (!rejected) return;
  for (const Tally* pods : tallies) sieve.RetryOn(pods->fell());
}

class InterPodAffinity final : public Rule {
 public:
  InterPodAffinity(const ClusterIndex& index, const RuleOptions& options)
      : nodes_(index.nodes()), options_(options.pod_affinity) {}

  absl::string_view name() const override { return "InterPodAffinity"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    const PodTemplate& pod = candidate.pod;
    std::vector<const Tally*> forbidden;
    for (const TallyPtr& pods : pod.pod_affinity.forbidden) forbidden.push_back(pods.get());
    std::vector<const Tally*> forbidding;
    for (const PodSet* set : pod.label_class->sets()) {
      for (const Tally* pods : set->tallies()) {
        if (pods->role() == Tally::Role::kWithAntiAffinity) forbidding.push_back(pods);
      }
    }
    if (pod.pod_affinity.required.empty() && forbidden.empty() && forbidding.empty()) return;

    const size_t reached = sieve.remaining().size();
    RejectUnlessNear(pod, sieve);
    RejectIfNear(forbidden, "node(s) didn't match pod anti-affinity rules", sieve);
    RejectIfNear(forbidding, "node(s) didn't satisfy existing pods anti-affinity rules", sieve);
    if (sieve.remaining().size() == reached) return;
    sieve.RetryOn(Signal::kNodeLabels);
    sieve.RetryOn(Signal::kNamespaceLabels);
  }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    if (options_.only_if_preferring && candidate.pod.pod_affinity.preferred.empty()) return false;
    std::vector<int64_t> sums;
    for (const auto& [pods, weight] : candidate.pod.pod_affinity.preferred) {
      AddWeights(*pods, weight, sums);
    }
    for (const PodSet* set : candidate.pod.label_class->sets()) {
      for (const Tally* pods : set->tallies()) {
        if (pods->role() == Tally::Role::kWithPreference) AddWeights(*pods, pods->weight(), sums);
        if (pods->role() == Tally::Role::kWithAffinity) {
          AddWeights(*pods, options_.hard_weight, sums);
        }
      }
    }
    if (sums.empty()) return false;
    // Kubernetes scales in floating point and truncates, so a sum at 29/100 of the range scores 28.
    Normalize(sums, nodes.list, scores, [](int64_t sum, ScoreRange range) {
      if (range.most == range.least) return 0;
      return static_cast<int>(kMaxScore * (static_cast<double>(sum - range.least) /
                                           static_cast<double>(range.most - range.least)));
    });
    return true;
  }

 private:
  void AddWeights(const Tally& pods, int64_t weight, std::vector<int64_t>& sums) const {
    if (pods.by_domain().empty()) return;
    sums.resize(nodes_.id_limit());
    for (const auto& [domain, count] : pods.by_domain()) {
      const int64_t amount = weight * count;
      pods.topology().NodesIn(domain).ForEach([&](NodeId node) { sums[node] += amount; });
    }
  }

  const NodeTable& nodes_;
  const PodAffinityOptions options_;
};

}  // namespace

std::unique_ptr<Rule> MakeInterPodAffinity(const ClusterIndex& index, const RuleOptions& options) {
  return std::make_unique<InterPodAffinity>(index, options);
}

}  // namespace pinnace::scheduler
