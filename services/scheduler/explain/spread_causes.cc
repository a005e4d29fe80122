// Explains rejections by hard spread constraints. The usual surprise is a domain that counts as the
// emptiest though the pod cannot go there, so the examiner looks for such a domain.

#include <absl/strings/str_cat.h>

#include "libs/views/taints.h"
#include "services/scheduler/explain/words.h"
#include "services/scheduler/rules/spread_counts.h"

namespace pinnace::scheduler {
namespace {

// The facts, words and fixes of one constraint that are the same for every node.
struct Imbalance {
  int number = 0;  // The constraint's position among the pod's.
  const SpreadConstraint* constraint = nullptr;
  Evenness evenness;
  std::string summary;
  std::vector<Change> fixes;
  Cause unlabelled;
};

// Returns "zone=a" for a zone, and only "node-1" for a host.
std::string DomainName(const Topology& topology, DomainId domain) {
  if (topology.key() == kHostnameLabel) return topology.ValueOf(domain);
  return absl::StrCat(topology.key(), "=", topology.ValueOf(domain));
}

std::string WhyNodeRefusesPod(const Case& given, NodeId node) {
  const auto spec = Object::Parsed<v1::NodeSpec>(given.nodes().object(node)->spec_bytes());
  for (const v1::Taint& taint : spec.taints()) {
    if (taint.effect() == kPreferNoSchedule ||
        FindToleration(*given.candidate.pod.tolerations, taint)) {
      continue;
    }
    const bool down = taint.key() == kUnreachableTaint || taint.key() == kNotReadyTaint;
    return absl::StrCat(down ? " is down, with the taint " : " has the taint ", WordsFor(taint));
  }
  return " is cordoned";
}

template <typename Edit>
Change EditingConstraint(const Imbalance& imbalance, absl::string_view what, Edit edit) {
  return {.words = absl::StrCat(what, " in the spread over ",
                                imbalance.constraint->pods->topology().key()),
          .edit_pod = [number = imbalance.number, edit](v1::PodSpec& spec) {
            // A profile's default constraint is not in the pod's spec, so it cannot be edited.
            if (number < spec.topology_spread_constraints_size()) {
              edit(*spec.mutable_topology_spread_constraints(number));
            }
          }};
}

Change Softening(const Imbalance& imbalance) {
  return EditingConstraint(imbalance, "use ScheduleAnyway",
                           [](v1::TopologySpreadConstraint& edited) {
                             edited.set_when_unsatisfiable("ScheduleAnyway");
                             edited.clear_min_domains();
                           });
}

// Adds to the summary which domain is the emptiest and why, with the fixes that would help.
void BlameEmptiest(const Case& given, const NodeSet& eligible, Imbalance& imbalance) {
  const Evenness& evenness = imbalance.evenness;
  const Topology& topology = imbalance.constraint->pods->topology();
  // With no eligible domain, no pod counts, and no node is skewed.
  if (evenness.domains == 0) return;
  if (evenness.domains < imbalance.constraint->min_domains) {
    absl::StrAppend(&imbalance.summary, "minDomains is ", imbalance.constraint->min_domains,
                    " and only ", evenness.domains, evenness.domains == 1 ? " exists" : " exist",
                    ", so the missing ones count as empty");
    imbalance.fixes.push_back(EditingConstraint(imbalance, "drop minDomains",
                                                [](auto& edited) { edited.clear_min_domains(); }));
    return;
  }
  const NodeSet accepting =
      eligible - NodesWithUntoleratedTaints(*given.candidate.pod.tolerations, given.nodes()) -
      given.nodes().cordoned();
  // Of the emptiest domains, name the first in which no node takes the pod, if there is one.
  DomainId emptiest = kNoDomain;
  for (DomainId domain = 0; domain < evenness.counts.size(); ++domain) {
    if (evenness.counts[domain] != evenness.fewest ||
        !eligible.Intersects(topology.NodesIn(domain))) {
      continue;
    }
    if (emptiest == kNoDomain || accepting.Intersects(topology.NodesIn(emptiest))) {
      emptiest = domain;
    }
  }
  absl::StrAppend(&imbalance.summary, DomainName(topology, emptiest),
                  evenness.fewest == 0 ? " has none" : absl::StrCat(" has only ", evenness.fewest));
  if (accepting.Intersects(topology.NodesIn(emptiest))) return;

  NodeSet members;
  members |= topology.NodesIn(emptiest);
  const std::vector<NodeId> refusing = (members & eligible).ToList();
  absl::StrAppend(&imbalance.summary, ", and that domain still counts though ",
                  refusing.size() > 1 ? "none of its nodes takes the pod; " : "",
                  given.nodes().name(refusing[0]), WhyNodeRefusesPod(given, refusing[0]));
  imbalance.fixes.push_back(
      EditingConstraint(imbalance, "set nodeTaintsPolicy: Honor",
                        [](auto& edited) { edited.set_node_taints_policy("Honor"); }));
}

std::optional<Cause> SkewOn(const Case& given, const Imbalance& imbalance, NodeId node) {
  const Topology& topology = imbalance.constraint->pods->topology();
  const DomainId domain = topology.DomainOf(node);
  if (domain == kNoDomain) {
    Cause cause = imbalance.unlabelled;
    cause.fixes.push_back(Labelling(given.nodes().name(node), std::string(topology.key()), ""));
    return cause;
  }
  const int64_t skew = imbalance.evenness.SkewWith(domain);
  if (skew <= imbalance.constraint->max_skew) return std::nullopt;
  Cause cause{.summary = imbalance.summary,
              .detail = absl::StrCat(
                  topology.key() == kHostnameLabel ? "it" : DomainName(topology, domain), " has ",
                  imbalance.evenness.counts[domain], ", so the skew would be ", skew),
              .fixes = imbalance.fixes,
              .distance = static_cast<double>(skew)};
  cause.fixes.push_back(
      EditingConstraint(imbalance, absl::StrCat("raise maxSkew to ", skew),
                        [skew](auto& edited) { edited.set_max_skew(static_cast<int32_t>(skew)); }));
  cause.fixes.push_back(Softening(imbalance));
  return cause;
}

}  // namespace

Examiner ExamineSpread(const Case& given) {
  const PodTemplate& pod = given.candidate.pod;
  const LabelsInUse labels = LabelsInUse::OfNodes(given.nodes());
  std::vector<Imbalance> imbalances;
  for (int i = 0; i < std::ssize(pod.spread); ++i) {
    const SpreadConstraint& constraint = pod.spread[i];
    if (!constraint.hard) continue;
    const std::string key(constraint.pods->topology().key());
    const std::optional<Selector>& counted = constraint.pods->set().matchers()[0].selector;
    const std::string subject =
        absl::StrCat(pod.spread_by_default ? "the profile's " : "", "spread ",
                     counted ? absl::StrCat("of ", counted->ToString(), " ") : "", "over ", key);
    const NodeSet eligible = EligibleNodes(pod, constraint, given.nodes());
    Imbalance& imbalance = imbalances.emplace_back(Imbalance{
        .number = i,
        .constraint = &constraint,
        .evenness = MeasureEvenness(constraint, eligible),
        .summary = absl::StrCat(subject, " would exceed maxSkew ", constraint.max_skew, ": ")});
    BlameEmptiest(given, eligible, imbalance);
    imbalance.unlabelled = {
        .summary = absl::StrCat(subject, " needs that label, and ",
                                labels.DescribeIfUnused(key).value_or("the node lacks it")),
        .fixes = RespellingNodeKey(labels, key)};
    imbalance.unlabelled.fixes.push_back(Softening(imbalance));
  }
  return [&given, imbalances = std::move(imbalances)](NodeId node) {
    std::vector<Cause> causes;
    for (const Imbalance& imbalance : imbalances) {
      if (auto cause = SkewOn(given, imbalance, node)) causes.push_back(*std::move(cause));
    }
    return causes;
  };
}

}  // namespace pinnace::scheduler
