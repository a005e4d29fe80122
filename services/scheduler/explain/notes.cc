#include "services/scheduler/explain/notes.h"

#include <map>
#include <set>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/views/pod_status.h"
#include "services/scheduler/explain/placement_log.h"
#include "services/scheduler/explain/words.h"

namespace pinnace::scheduler {
namespace {

using Notes = std::vector<std::string>;

void NoteWhyNotTried(const Case& given, Notes& notes) {
  const v1::PodSpec& spec = given.pod.spec();
  if (!spec.node_name().empty()) return;
  if (spec.scheduler_name() != given.profile.config.scheduler_name) {
    notes.push_back(
        absl::StrCat("No profile is named \"", spec.scheduler_name(),
                     "\", so the pod is left for another scheduler. These verdicts are those of ",
                     given.profile.config.scheduler_name, "."));
  }
  std::vector<std::string> gates;
  for (const v1::PodSchedulingGate& gate : spec.scheduling_gates()) gates.push_back(gate.name());
  if (!gates.empty()) {
    notes.push_back(absl::StrCat("The pod is not tried until its scheduling gates are removed: ",
                                 ListInProse(gates, gates.size()), "."));
  }
  if (given.candidate.self != nullptr && !given.candidate.self->nominated_node.empty()) {
    notes.push_back(absl::StrCat(
        given.candidate.self->nominated_node,
        " is held for the pod, which goes there once the pods that it preempted have left."));
  }
}

void NoteFullDomains(const Case& given, Notes& notes) {
  const NodeSet allowed =
      given.candidate.pod.node_affinity->Matching(given.nodes()) -
      NodesWithUntoleratedTaints(*given.candidate.pod.tolerations, given.nodes());
  for (const TallyPtr& pods : given.candidate.pod.pod_affinity.forbidden) {
    if (allowed.empty() || !given.candidate.pod.label_class->IsIn(pods->set()) ||
        !(allowed - pods->NodesNear()).empty()) {
      continue;
    }
    std::set<DomainId> domains;
    allowed.ForEach([&](NodeId node) { domains.insert(pods->topology().DomainOf(node)); });
    const bool hosts = pods->topology().key() == kHostnameLabel;
    notes.push_back(absl::StrCat("There are more replicas than ", hosts ? "nodes" : "domains",
                                 ": anti-affinity allows one for each ",
                                 hosts ? "node" : pods->topology().key(), ", and all ",
                                 domains.size(), " that the pod may use have one."));
  }
}

// Notes the preferences and anti-affinity terms that name a label key which no node has. Unlike a
// required affinity, they reject no node, and silently do nothing.
void NoteIdleRules(const Case& given, Notes& notes) {
  const LabelsInUse labels = LabelsInUse::OfNodes(given.nodes());
  const auto check = [&](const std::optional<std::string>& unused_label, absl::string_view rule) {
    const std::string note =
        absl::StrCat("The ", rule, " has no effect: ", unused_label.value_or(""), ".");
    if (unused_label && !absl::c_linear_search(notes, note)) notes.push_back(note);
  };
  const v1::Affinity& affinity = given.pod.spec().affinity();
  for (const auto& preferred :
       affinity.node_affinity().preferred_during_scheduling_ignored_during_execution()) {
    for (const v1::NodeSelectorRequirement& test : preferred.preference().match_expressions()) {
      const auto made = Requirement::Make(test.key(), test.operator_(),
                                          {test.values().begin(), test.values().end()});
      if (made.ok()) check(labels.DescribeIfUnused(*made), "preference for " + made->ToString());
    }
  }
  const PodTemplate& pod = given.candidate.pod;
  const auto key_of = [](const TallyPtr& pods) { return std::string(pods->topology().key()); };
  for (const TallyPtr& pods : pod.pod_affinity.forbidden) {
    check(labels.DescribeIfUnused(key_of(pods)), "anti-affinity");
  }
  for (const auto& [pods, weight] : pod.pod_affinity.preferred) {
    check(labels.DescribeIfUnused(key_of(pods)),
          weight > 0 ? "preferred affinity" : "preferred anti-affinity");
  }
  for (const SpreadConstraint& constraint : pod.spread) {
    if (!constraint.hard && !pod.spread_by_default) {
      check(labels.DescribeIfUnused(key_of(constraint.pods)), "soft spread");
    }
  }
}

int PreferenceFor(const v1::NodeVerdict& node) {
  int sum = 0;
  for (const auto& [rule, score] : node.scores()) sum += IsPreference(rule) ? score : 0;
  return sum;
}

// Returns the rules by which `a` is ahead of `b`: "PodTopologySpread +200 and ImageLocality +7".
std::string Lead(const v1::NodeVerdict& a, const v1::NodeVerdict& b) {
  std::set<std::pair<int, std::string>> leads;
  for (const auto& [rule, score] : a.scores()) {
    const int other = b.scores().contains(rule) ? b.scores().at(rule) : 0;
    if (score > other) leads.emplace(other - score, rule);
  }
  std::vector<std::string> parts;
  for (const auto& [behind, rule] : leads) parts.push_back(absl::StrCat(rule, " +", -behind));
  return ListInProse(parts, parts.size());
}

void NoteOutweighed(const v1::ExplainResponse& explanation, Notes& notes) {
  const bool past = explanation.has_placement();
  const auto& nodes = past ? explanation.placement().ranking() : explanation.nodes();
  if (nodes.empty()) return;
  const auto by_total = [](const v1::NodeVerdict& a, const v1::NodeVerdict& b) {
    return std::pair(a.total(), PreferenceFor(a)) < std::pair(b.total(), PreferenceFor(b));
  };
  const auto by_preference = [](const v1::NodeVerdict& a, const v1::NodeVerdict& b) {
    return std::pair(PreferenceFor(a), a.total()) < std::pair(PreferenceFor(b), b.total());
  };
  const v1::NodeVerdict& winner = past ? nodes[0] : *absl::c_max_element(nodes, by_total);
  const v1::NodeVerdict& favourite = *absl::c_max_element(nodes, by_preference);
  if (PreferenceFor(favourite) <= PreferenceFor(winner) || favourite.total() >= winner.total()) {
    return;
  }
  notes.push_back(absl::StrCat("The preference for ", favourite.name(), " (",
                               Lead(favourite, winner), ") ", past ? "was" : "is",
                               " outweighed on ", winner.name(), " by ", Lead(winner, favourite),
                               ". A weight only ranks a pod's preferences among themselves: 100 "
                               "gives no more than 1 would."));
}

}  // namespace

std::vector<std::string> NotesOn(const Case& given, const v1::ExplainResponse& explanation) {
  Notes notes;
  NoteWhyNotTried(given, notes);
  if (const std::string& phase = given.pod.status().phase();
      phase == kSucceeded || phase == kFailed) {
    notes.push_back("The pod has ended, and holds no resources.");
  }
  if (!explanation.message().empty()) NoteFullDomains(given, notes);
  NoteIdleRules(given, notes);
  NoteOutweighed(explanation, notes);
  return notes;
}

}  // namespace pinnace::scheduler
