#include "services/scheduler/testing/plain_scheduler.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <set>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/selector.h"
#include "libs/object/well_known.h"
#include "libs/views/host_ports.h"
#include "libs/views/node_affinity.h"
#include "libs/views/pod_status.h"
#include "libs/views/resources.h"
#include "libs/views/taints.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/service.pb.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace::scheduler {
namespace {

using Node = PlainCluster::Node;
using Nodes = std::vector<const Node*>;
using Reasons = std::vector<std::string>;
using Scores = std::vector<int64_t>;
using Term = v1::PodAffinityTerm;
using Constraint = v1::TopologySpreadConstraint;

std::optional<std::string> LabelOf(const Node& node, const std::string& key) {
  const StringMap& labels = node.node.metadata().labels();
  return labels.contains(key) ? std::optional(labels.at(key)) : std::nullopt;
}

bool SameDomain(const Node& a, const Node& b, const std::string& key) {
  return LabelOf(a, key) && LabelOf(a, key) == LabelOf(b, key);
}

bool Selects(const v1::LabelSelector& selector, const Labels& labels) {
  return Selector::From(selector)->Matches(labels);
}

const auto& Required(const auto& rules) {
  return rules.required_during_scheduling_ignored_during_execution();
}
const auto& Preferred(const auto& rules) {
  return rules.preferred_during_scheduling_ignored_during_execution();
}
const v1::PodAffinity& PodAffinityOf(const v1::Pod& pod) {
  return pod.spec().affinity().pod_affinity();
}
const v1::PodAntiAffinity& PodAntiAffinityOf(const v1::Pod& pod) {
  return pod.spec().affinity().pod_anti_affinity();
}

Amounts PaddedRequests(const v1::PodSpec& spec, bool pod_level) {
  Amounts padding = {{"cpu", 100}, {"memory", 200 << 20}};
  if (pod_level && !spec.resources().requests().empty()) {
    for (const auto& [name, amount] : PodRequests(spec)) padding.erase(name);
  }
  return PodRequests(spec, {.if_absent = padding, .pod_level = pod_level});
}

int64_t Requested(const Node& node, const std::string& resource) {
  int64_t sum = 0;
  for (const v1::Pod& pod : node.pods) sum += PodRequests(pod.spec())[resource];
  return sum;
}

int64_t Allocatable(const Node& node, const std::string& resource) {
  return AmountsOf(node.node.status().allocatable())[resource];
}

int64_t SizeOn(const Node& node, const std::string& image) {
  for (const v1::ContainerImage& held : node.node.status().images()) {
    for (const std::string& name : held.names()) {
      if (name == image || name == image + ":latest") return held.size_bytes();
    }
  }
  return 0;
}

Scores ShareOfMost(Scores scores) {
  const int64_t most = *absl::c_max_element(scores);
  for (int64_t& score : scores) score = most == 0 ? 0 : 100 * score / most;
  return scores;
}

// Filters and scores the nodes of one cluster for one pod.
class PlainDecision {
 public:
  PlainDecision(const PlainCluster& cluster, const v1::Pod& pod) : cluster_(cluster), pod_(pod) {}

  // The first rule that rejects the node, with its reasons.
  std::pair<std::string, Reasons> Filter(const Node& node) const {
    if (Reasons reasons = PreFilter(node); !reasons.empty()) return {"NodeAffinity", reasons};
    v1::Taint cordon;
    cordon.set_key(kUnschedulableTaint);
    cordon.set_effect(kNoSchedule);
    if (node.node.spec().unschedulable() && !FindToleration(spec().tolerations(), cordon)) {
      return {"NodeUnschedulable", {"node(s) were unschedulable"}};
    }
    if (!spec().node_name().empty() && spec().node_name() != node.node.metadata().name()) {
      return {"NodeName", {"node(s) didn't match the requested node name"}};
    }
    if (Untolerated(node, /*soft=*/false) > 0) {
      return {"TaintToleration", {"node(s) had untolerated taint(s)"}};
    }
    if (!MeetsAffinity(node)) {
      return {"NodeAffinity", {"node(s) didn't match Pod's node affinity/selector"}};
    }
    if (PortTaken(node)) {
      return {"NodePorts", {"node(s) didn't have free ports for the requested pod ports"}};
    }
    if (Reasons reasons = Shortages(node); !reasons.empty()) return {"NodeResourcesFit", reasons};
    if (Reasons reasons = Skew(node); !reasons.empty()) return {"PodTopologySpread", reasons};
    if (Reasons reasons = PodAffinityReasons(node); !reasons.empty()) {
      return {"InterPodAffinity", reasons};
    }
    return {};
  }

  // Returns the weighted scores of the feasible nodes, by rule.
  std::map<std::string, Scores> Score(const Nodes& feasible) const {
    Scores taints, preferences, pod_affinity;
    std::map<std::string, Scores> scores;
    for (const Node* node : feasible) {
      taints.push_back(Untolerated(*node, /*soft=*/true));
      preferences.push_back(PreferenceFor(*node));
      pod_affinity.push_back(PodAffinityScore(*node));
      scores["ImageLocality"].push_back(ImageLocalityScore(*node));
      scores["NodeResourcesFit"].push_back(LeastAllocated(*node));
      scores["NodeResourcesBalancedAllocation"].push_back(Balance(*node));
    }
    for (int64_t each : ShareOfMost(taints)) scores["TaintToleration"].push_back(3 * (100 - each));
    for (int64_t each : ShareOfMost(preferences)) scores["NodeAffinity"].push_back(2 * each);
    for (int64_t each : SpreadScores(feasible)) scores["PodTopologySpread"].push_back(2 * each);
    const auto least = static_cast<double>(*absl::c_min_element(pod_affinity));
    const double range = static_cast<double>(*absl::c_max_element(pod_affinity)) - least;
    for (const int64_t each : pod_affinity) {
      const double share = range == 0 ? 0 : (static_cast<double>(each) - least) / range;
      scores["InterPodAffinity"].push_back(2 * static_cast<int64_t>(100 * share));
    }
    return scores;
  }

 private:
  const v1::PodSpec& spec() const { return pod_.spec(); }

  Reasons PreFilter(const Node& node) const {
    std::optional<std::set<std::string>> allowed;
    for (const auto& term : Required(spec().affinity().node_affinity()).node_selector_terms()) {
      std::set<std::string> names;
      for (const auto& field : term.match_fields()) {
        if (field.operator_() == "In") names.insert(field.values(0));
      }
      if (names.empty()) return {};
      if (!allowed) allowed.emplace();
      if (names.size() == 1) allowed->insert(*names.begin());
    }
    if (!allowed || allowed->contains(node.node.metadata().name())) return {};
    if (allowed->empty()) return {"pod affinity terms conflict"};
    return {"node(s) didn't satisfy plugin(s) [NodeAffinity]"};
  }

  int64_t Untolerated(const Node& node, bool soft) const {
    return absl::c_count_if(node.node.spec().taints(), [&](const v1::Taint& taint) {
      return (taint.effect() == kPreferNoSchedule) == soft &&
             !FindToleration(spec().tolerations(), taint);
    });
  }

  bool MeetsAffinity(const Node& node) const {
    const v1::ObjectMeta& metadata = node.node.metadata();
    return MeetsNodeAffinity(spec(), metadata.name(), Labels(metadata.labels()));
  }

  int64_t PreferenceFor(const Node& node) const {
    const v1::ObjectMeta& metadata = node.node.metadata();
    int64_t sum = 0;
    for (const auto& each : Preferred(spec().affinity().node_affinity())) {
      if (MatchesTerm(each.preference(), metadata.name(), Labels(metadata.labels()))) {
        sum += each.weight();
      }
    }
    return sum;
  }

  bool PortTaken(const Node& node) const {
    for (const HostPort& wanted : HostPortsOf(spec())) {
      for (const v1::Pod& other : node.pods) {
        for (const HostPort& taken : HostPortsOf(other.spec())) {
          if (wanted.ConflictsWith(taken)) return true;
        }
      }
    }
    return false;
  }

  Reasons Shortages(const Node& node) const {
    Reasons reasons;
    if (std::ssize(node.pods) >= Allocatable(node, "pods")) reasons.push_back("Too many pods");
    for (const auto& [resource, amount] : PodRequests(spec())) {
      if (amount > 0 && amount > Allocatable(node, resource) - Requested(node, resource)) {
        reasons.push_back("Insufficient " + resource);
      }
    }
    absl::c_sort(reasons);
    return reasons;
  }

  int64_t LeastAllocated(const Node& node) const {
    int64_t sum = 0;
    int64_t resources = 0;
    for (const char* resource : {"cpu", "memory"}) {
      const int64_t allocatable = Allocatable(node, resource);
      if (allocatable == 0) continue;
      int64_t used = PaddedRequests(spec(), /*pod_level=*/false)[resource];
      for (const v1::Pod& other : node.pods) used += PaddedRequests(other.spec(), true)[resource];
      sum += std::max<int64_t>(0, allocatable - used) * 100 / allocatable;
      ++resources;
    }
    return resources == 0 ? 0 : sum / resources;
  }

  int64_t ImageLocalityScore(const Node& node) const {
    int64_t sum = 0;
    int64_t most = 0;
    for (const auto* containers : {&spec().init_containers(), &spec().containers()}) {
      for (const v1::Container& container : *containers) {
        const auto has_it = [&](const Node& each) { return SizeOn(each, container.image()) > 0; };
        const double share = static_cast<double>(absl::c_count_if(cluster_.nodes, has_it)) /
                             static_cast<double>(cluster_.nodes.size());
        if (has_it(node)) {
          const int64_t size = SizeOn(*absl::c_find_if(cluster_.nodes, has_it), container.image());
          sum += static_cast<int64_t>(static_cast<double>(size) * share);
        }
        most += 1000 << 20;
      }
    }
    return 100 * (std::clamp<int64_t>(sum, 23 << 20, most) - (23 << 20)) / (most - (23 << 20));
  }

  int64_t Balance(const Node& node) const {
    Amounts requests = PodRequests(spec());
    if (requests["cpu"] == 0 && requests["memory"] == 0) return 0;
    std::vector<double> shares;
    for (const char* resource : {"cpu", "memory"}) {
      const auto allocatable = static_cast<double>(Allocatable(node, resource));
      const auto used = static_cast<double>(Requested(node, resource) + requests[resource]);
      if (allocatable > 0) shares.push_back(std::min(1.0, used / allocatable));
    }
    const double deviation = shares.size() == 2 ? std::abs((shares[0] - shares[1]) / 2) : 0;
    return static_cast<int64_t>((1 - deviation) * 100);
  }

  // Whether `term`, which belongs to `owner`, selects the pod `other`.
  bool Matches(const v1::Pod& owner, const Term& term, const v1::Pod& other) const {
    if (!term.has_label_selector() ||
        !Selects(term.label_selector(), Labels(other.metadata().labels()))) {
      return false;
    }
    const std::string& ns = other.metadata().namespace_();
    if (absl::c_linear_search(term.namespaces(), ns)) return true;
    if (!term.has_namespace_selector()) {
      return term.namespaces().empty() && ns == owner.metadata().namespace_();
    }
    if (&owner == &pod_ && Selects(term.namespace_selector(), Labels())) return true;
    const bool known = cluster_.namespaces.contains(ns);
    return Selects(term.namespace_selector(),
                   known ? cluster_.namespaces.at(ns)->labels() : Labels());
  }

  bool MatchesAllRequired(const v1::Pod& other) const {
    return absl::c_all_of(Required(PodAffinityOf(pod_)),
                          [&](const Term& term) { return Matches(pod_, term, other); });
  }

  // Whether `term`, which belongs to `owner`, selects `other`, and the nodes `a` and `b` are in the
  // same domain of the term's topology key.
  bool AppliesBetween(const v1::Pod& owner, const Term& term, const v1::Pod& other, const Node& a,
                      const Node& b) const {
    return SameDomain(a, b, term.topology_key()) && Matches(owner, term, other);
  }

  bool MeetsPodAffinity(const Node& node) const {
    bool all_near = true;
    bool any_anywhere = false;
    for (const Term& term : Required(PodAffinityOf(pod_))) {
      if (!LabelOf(node, term.topology_key())) return false;
      bool near = false;
      for (const Node& host : cluster_.nodes) {
        if (!LabelOf(host, term.topology_key())) continue;
        for (const v1::Pod& other : host.pods) {
          if (!MatchesAllRequired(other)) continue;
          any_anywhere = true;
          near |= SameDomain(node, host, term.topology_key());
        }
      }
      all_near &= near;
    }
    return all_near || (!any_anywhere && MatchesAllRequired(pod_));
  }

  Reasons PodAffinityReasons(const Node& node) const {
    if (!MeetsPodAffinity(node)) return {"node(s) didn't match pod affinity rules"};
    bool forbidden = false;
    for (const Node& host : cluster_.nodes) {
      for (const v1::Pod& other : host.pods) {
        for (const Term& term : Required(PodAntiAffinityOf(pod_))) {
          if (AppliesBetween(pod_, term, other, node, host)) {
            return {"node(s) didn't match pod anti-affinity rules"};
          }
        }
        for (const Term& term : Required(PodAntiAffinityOf(other))) {
          forbidden |= AppliesBetween(other, term, pod_, node, host);
        }
      }
    }
    if (forbidden) return {"node(s) didn't satisfy existing pods anti-affinity rules"};
    return {};
  }

  int64_t PodAffinityScore(const Node& node) const {
    int64_t sum = 0;
    for (const Node& host : cluster_.nodes) {
      const auto add_preferences = [&](const v1::Pod& owner, const v1::Pod& other) {
        for (const auto& each : Preferred(PodAffinityOf(owner))) {
          if (AppliesBetween(owner, each.pod_affinity_term(), other, node, host)) {
            sum += each.weight();
          }
        }
        for (const auto& each : Preferred(PodAntiAffinityOf(owner))) {
          if (AppliesBetween(owner, each.pod_affinity_term(), other, node, host)) {
            sum -= each.weight();
          }
        }
      };
      for (const v1::Pod& other : host.pods) {
        add_preferences(pod_, other);
        add_preferences(other, pod_);
        for (const Term& term : Required(PodAffinityOf(other))) {
          sum += AppliesBetween(other, term, pod_, node, host);
        }
      }
    }
    return sum;
  }

  std::optional<v1::LabelSelector> OwnersSelector() const {
    for (const v1::OwnerReference& reference : pod_.metadata().owner_references()) {
      for (const ObjectPtr& owner : cluster_.owners) {
        if (!reference.controller() || owner->kind().name != reference.kind() ||
            owner->name() != reference.name() || owner->ns() != pod_.metadata().namespace_()) {
          continue;
        }
        if (&owner->kind() == &kinds::kReplicaSet) {
          return owner->As<v1::ReplicaSet>().spec().selector();
        }
        if (&owner->kind() == &kinds::kStatefulSet) {
          return owner->As<v1::StatefulSet>().spec().selector();
        }
        v1::LabelSelector selector;
        *selector.mutable_match_labels() = owner->As<v1::ReplicationController>().spec().selector();
        return selector;
      }
    }
    return std::nullopt;
  }

  std::optional<v1::LabelSelector> PeersSelector() const {
    std::optional<v1::LabelSelector> peers = OwnersSelector();
    for (const ObjectPtr& each : cluster_.owners) {
      if (&each->kind() != &kinds::kService || each->ns() != pod_.metadata().namespace_()) continue;
      const StringMap wanted = each->As<v1::Service>().spec().selector();
      if (!Selector::FromEqualities(wanted).Matches(Labels(pod_.metadata().labels()))) continue;
      for (const auto& [key, value] : wanted) {
        if (!peers) peers.emplace();
        (*peers->mutable_match_labels())[key] = value;
      }
    }
    return peers;
  }

  std::vector<Constraint> Constraints(bool hard) const {
    std::vector<Constraint> constraints;
    for (Constraint each : spec().topology_spread_constraints()) {
      for (const std::string& key : each.match_label_keys()) {
        if (!each.has_label_selector() || !pod_.metadata().labels().contains(key)) continue;
        auto& test = *each.mutable_label_selector()->add_match_expressions();
        test.set_key(key);
        test.set_operator_("In");
        test.add_values(pod_.metadata().labels().at(key));
      }
      if ((each.when_unsatisfiable() == "DoNotSchedule") == hard) constraints.push_back(each);
    }
    const auto peers = PeersSelector();
    if (hard || !spec().topology_spread_constraints().empty() || !peers) return constraints;
    for (const auto& [key, skew] :
         {std::pair<std::string, int>{kHostnameLabel, 3}, {kZoneLabel, 5}}) {
      Constraint& each = constraints.emplace_back();
      each.set_topology_key(key);
      each.set_max_skew(skew);
      *each.mutable_label_selector() = *peers;
    }
    return constraints;
  }

  bool HasKeys(const Node& node, const std::vector<Constraint>& constraints) const {
    return spec().topology_spread_constraints().empty() ||
           absl::c_all_of(constraints, [&](const Constraint& each) {
             return LabelOf(node, each.topology_key()).has_value();
           });
  }

  int64_t PeersOn(const Node& node, const Constraint& constraint) const {
    if (Selector::From(constraint.label_selector())->empty()) return 0;
    return absl::c_count_if(node.pods, [&](const v1::Pod& other) {
      const v1::ObjectMeta& metadata = other.metadata();
      return !metadata.has_deletion_timestamp() &&
             metadata.namespace_() == pod_.metadata().namespace_() &&
             Selects(constraint.label_selector(), Labels(metadata.labels()));
    });
  }

  std::map<std::string, int64_t> PeersByDomain(const Constraint& constraint,
                                               const std::vector<Constraint>& all) const {
    std::map<std::string, int64_t> counts;
    for (const Node& node : cluster_.nodes) {
      if (!HasKeys(node, all)) continue;
      if (constraint.node_affinity_policy() != "Ignore" && !MeetsAffinity(node)) continue;
      if (constraint.node_taints_policy() == "Honor" && Untolerated(node, false) > 0) continue;
      counts[LabelOf(node, constraint.topology_key()).value_or("")] += PeersOn(node, constraint);
    }
    return counts;
  }

  Reasons Skew(const Node& node) const {
    const std::string reason = "node(s) didn't match pod topology spread constraints";
    const std::vector<Constraint> constraints = Constraints(/*hard=*/true);
    for (const Constraint& each : constraints) {
      const std::optional<std::string> domain = LabelOf(node, each.topology_key());
      if (!domain) return {reason + " (missing required label)"};
      std::map<std::string, int64_t> counts = PeersByDomain(each, constraints);
      int64_t fewest = std::numeric_limits<int32_t>::max();
      for (const auto& [name, count] : counts) fewest = std::min(fewest, count);
      if (std::ssize(counts) < std::max(1, each.min_domains())) fewest = 0;
      const bool self = each.has_label_selector() &&
                        Selects(each.label_selector(), Labels(pod_.metadata().labels()));
      if (counts[*domain] + self - fewest > each.max_skew()) return {reason};
    }
    return {};
  }

  int64_t RawSpreadScore(const Node& node, const Nodes& scored,
                         const std::vector<Constraint>& constraints) const {
    double sum = 0;
    for (const Constraint& each : constraints) {
      const std::optional<std::string> domain = LabelOf(node, each.topology_key());
      if (!domain) continue;
      std::set<std::string> domains;
      for (const Node* other : scored) {
        domains.insert(LabelOf(*other, each.topology_key()).value_or(""));
      }
      const bool by_host = each.topology_key() == kHostnameLabel;
      const int64_t peers =
          by_host ? PeersOn(node, each) : PeersByDomain(each, constraints)[*domain];
      const auto choices = static_cast<double>(by_host ? scored.size() : domains.size());
      sum += static_cast<double>(peers) * std::log(choices + 2) + (each.max_skew() - 1);
    }
    return std::llround(sum);
  }

  Scores SpreadScores(const Nodes& feasible) const {
    const std::vector<Constraint> constraints = Constraints(/*hard=*/false);
    Nodes scored = feasible;
    std::erase_if(scored, [&](const Node* node) { return !HasKeys(*node, constraints); });
    if (constraints.empty() || scored.empty()) return Scores(feasible.size());
    Scores raw;
    for (const Node* node : scored) raw.push_back(RawSpreadScore(*node, scored, constraints));
    const int64_t least = *absl::c_min_element(raw);
    const int64_t most = *absl::c_max_element(raw);
    Scores scores(feasible.size());
    for (size_t i = 0; i < scored.size(); ++i) {
      scores[absl::c_find(feasible, scored[i]) - feasible.begin()] =
          most == 0 ? 100 : 100 * (most + least - raw[i]) / most;
    }
    return scores;
  }

  const PlainCluster& cluster_;
  const v1::Pod& pod_;
};

}  // namespace

PlainCluster::PlainCluster(const std::vector<ObjectPtr>& objects) {
  std::map<std::string, Node> by_name;
  for (const ObjectPtr& object : objects) {
    const Kind* kind = &object->kind();
    if (kind == &kinds::kNode) {
      by_name[std::string(object->name())].node = object->As<v1::Node>();
    } else if (kind == &kinds::kNamespace) {
      namespaces[std::string(object->name())] = object;
    } else if (kind != &kinds::kPod) {
      owners.push_back(object);
    } else if (!HasEnded(*object)) {
      by_name[std::string(object->node_name())].pods.push_back(object->As<v1::Pod>());
    }
  }
  for (auto& [name, node] : by_name) {
    if (node.node.has_metadata()) nodes.push_back(std::move(node));
  }
}

std::vector<NodeVerdict> PlainCluster::Judge(const v1::Pod& pod) const {
  const PlainDecision decision(*this, pod);
  std::vector<NodeVerdict> verdicts;
  Nodes feasible;
  for (const Node& node : nodes) {
    const auto [rule, reasons] = decision.Filter(node);
    verdicts.push_back({node.node.metadata().name(), rule, reasons});
    if (rule.empty()) feasible.push_back(&node);
  }
  if (feasible.empty()) return verdicts;
  for (const auto& [rule, scores] : decision.Score(feasible)) {
    for (size_t i = 0; i < feasible.size(); ++i) {
      NodeVerdict& verdict = verdicts[feasible[i] - nodes.data()];
      if (scores[i] != 0) verdict.scores[rule] = static_cast<int>(scores[i]);
      verdict.total += static_cast<int>(scores[i]);
    }
  }
  return verdicts;
}

std::string Describe(const std::vector<NodeVerdict>& verdicts) {
  std::string text;
  for (const NodeVerdict& each : verdicts) {
    absl::StrAppend(
        &text, each.node, ": ", each.rejected_by, " [", absl::StrJoin(each.reasons, "; "), "] ",
        absl::StrJoin(each.scores, " ", absl::PairFormatter("=")), " total=", each.total, "\n");
  }
  return text;
}

}  // namespace pinnace::scheduler
