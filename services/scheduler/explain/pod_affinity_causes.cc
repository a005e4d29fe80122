// Explains rejections by required pod affinity and anti-affinity, both the pod's own and that of
// the pods already placed. Tallies know only how many pods match, so this file finds the pods
// themselves.

#include <map>
#include <memory>
#include <set>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/equality.h"
#include "services/scheduler/explain/words.h"

namespace pinnace::scheduler {
namespace {

using Neighbours = std::vector<const IndexedPod*>;

// One required term, the pods that it matches in each domain, and the cause to give a node that
// fails it.
struct RequiredTerm {
  const Topology* topology = nullptr;
  std::map<DomainId, Neighbours> pods;
  // True for affinity, where the domains without matching pods fail, and false for anti-affinity.
  bool attracts = false;
  Cause cause;
  Cause unlabelled;  // For affinity, the cause to give a node that lacks the topology key.
};

// The pods that a tally counts, in order of their nodes.
Neighbours CountedBy(const Case& given, const Tally& tally) {
  Neighbours counted;
  for (const auto& [node, count] : tally.by_node()) {
    for (const IndexedPod* pod : given.index.PodsOn(node)) {
      const auto is_it = [&](const TallyPtr& held) { return held.get() == &tally; };
      const bool is_counted = tally.role() == Tally::Role::kWithAntiAffinity
                                  ? absl::c_any_of(pod->compiled->pod_affinity.held, is_it)
                                  : pod->compiled->label_class->IsIn(tally.set());
      if (is_counted) counted.push_back(pod);
    }
  }
  return counted;
}

RequiredTerm RequiredTermOf(const Case& given, const Tally& tally) {
  RequiredTerm required_term{.topology = &tally.topology()};
  for (const IndexedPod* pod : CountedBy(given, tally)) {
    required_term.pods[tally.topology().DomainOf(pod->node.value_or(0))].push_back(pod);
  }
  required_term.pods.erase(kNoDomain);
  return required_term;
}

std::string Matched(const PodMatcher& matcher) {
  if (!matcher.selector) return "no pod";
  return matcher.selector->empty() ? "any labels" : matcher.selector->ToString();
}

std::string Beside(const Topology& topology) {
  return topology.key() == kHostnameLabel ? "on the node"
                                          : absl::StrCat("in the node's ", topology.key());
}

template <typename Affinity>
void MakePreferred(Affinity& affinity, const v1::PodAffinityTerm& term) {
  auto& required = *affinity.mutable_required_during_scheduling_ignored_during_execution();
  const auto found =
      absl::c_find_if(required, [&](const auto& each) { return SemanticallyEqual(each, term); });
  if (found == required.end()) return;
  required.erase(found);
  auto& preferred = *affinity.add_preferred_during_scheduling_ignored_during_execution();
  preferred.set_weight(100);
  *preferred.mutable_pod_affinity_term() = term;
}

Change Preferring(const v1::PodAffinityTerm& term, bool attracts, const PodMatcher& matcher) {
  return {
      .words = absl::StrCat("make the ", attracts ? "" : "anti-", "affinity to ", Matched(matcher),
                            " by ", term.topology_key(), " preferred, not required"),
      .edit_pod = [term, attracts](v1::PodSpec& spec) {
        v1::Affinity& affinity = *spec.mutable_affinity();
        if (attracts) {
          MakePreferred(*affinity.mutable_pod_affinity(), term);
        } else {
          MakePreferred(*affinity.mutable_pod_anti_affinity(), term);
        }
      }};
}

Change RespellingPodKey(const std::string& from, const std::string& to) {
  return {
      .words = absl::StrCat("write \"", to, "\" for \"", from, "\""),
      .edit_pod = [=](v1::PodSpec& spec) {
        for (auto& term : *spec.mutable_affinity()
                               ->mutable_pod_affinity()
                               ->mutable_required_during_scheduling_ignored_during_execution()) {
          if (!term.has_label_selector()) continue;
          for (auto& test : *term.mutable_label_selector()->mutable_match_expressions()) {
            if (test.key() == from) test.set_key(to);
          }
          auto& labels = *term.mutable_label_selector()->mutable_match_labels();
          if (!labels.contains(from)) continue;
          const std::string value = labels.at(from);
          labels.erase(from);
          labels[to] = value;
        }
      }};
}

const IndexedPod* FirstPlaced(const Case& given,
                              const std::function<bool(const IndexedPod&)>& wanted) {
  for (const NodeId node : given.nodes().all().ToList()) {
    for (const IndexedPod* pod : given.index.PodsOn(node)) {
      if (wanted(*pod)) return pod;
    }
  }
  return nullptr;
}

// Says why no placed pod at all matches one term.
Cause Unmatched(const Case& given, const PodMatcher& matcher) {
  if (!matcher.selector) return {.summary = "affinity has no labelSelector, so no pod matches it"};
  Cause cause{.summary = absl::StrCat("affinity wants a pod with ", Matched(matcher), ", but ")};
  const LabelsInUse labels = LabelsInUse::OfPods(given.index);
  const Selector& selector = *matcher.selector;
  for (const Requirement& each : selector.requirements()) {
    const std::optional<std::string> meant = labels.KeyMeantBy(each.key);
    const bool misspelt_value =
        each.values.size() == 1 && labels.ValueMeantBy(each.key, each.values[0]);
    const std::optional<std::string> unused_label = labels.DescribeIfUnused(each);
    if (!unused_label || (!meant && !misspelt_value)) continue;
    cause.summary += *unused_label;
    if (meant) cause.fixes.push_back(RespellingPodKey(each.key, *meant));
    return cause;
  }
  const IndexedPod* outsider = FirstPlaced(
      given, [&](const IndexedPod& pod) { return selector.Matches(pod.object->labels()); });
  cause.summary += outsider != nullptr ? absl::StrCat("the term does not look in the namespace of ",
                                                      NameOf(*outsider))
                                       : "none has been placed";
  return cause;
}

// Says why no pod matches all the required affinity terms, with a cause for each term. The cause of
// a term that is not to blame has no summary.
std::vector<Cause> WhyNoPodMatchesAll(const Case& given) {
  const PodAffinityTerms& terms = given.candidate.pod.pod_affinity;
  std::vector<Cause> causes(terms.required.size());
  std::vector<std::string> matches;
  for (size_t i = 0; i < causes.size(); ++i) {
    const PodSet& own = terms.held[i]->set();
    const IndexedPod* pod = FirstPlaced(
        given, [&](const IndexedPod& each) { return each.compiled->label_class->IsIn(own); });
    if (pod == nullptr) {
      causes[i] = Unmatched(given, own.matchers()[0]);
    } else {
      matches.push_back(absl::StrCat(NameOf(*pod), " has ", Matched(own.matchers()[0])));
    }
  }
  if (matches.size() < causes.size()) return causes;
  for (Cause& cause : causes) {
    cause.summary =
        absl::StrCat("one and the same pod must match all ", causes.size(),
                     " required affinity terms, and none does: ", absl::StrJoin(matches, ", and "));
  }
  return causes;
}

std::vector<RequiredTerm> AffinityTerms(const Case& given) {
  const PodTemplate& pod = given.candidate.pod;
  const std::vector<TallyPtr>& required = pod.pod_affinity.required;
  if (required.empty()) return {};
  const bool first_of_group =
      pod.label_class->IsIn(required[0]->set()) &&
      absl::c_all_of(required, [](const TallyPtr& pods) { return pods->by_domain().empty(); });
  const Neighbours company = CountedBy(given, *required[0]);
  const std::vector<Cause> unmatched =
      company.empty() && !first_of_group ? WhyNoPodMatchesAll(given) : std::vector<Cause>();
  const LabelsInUse labels = LabelsInUse::OfNodes(given.nodes());
  // One pod must match all the terms, so the summary of each term names them all.
  std::set<std::string> wanted;
  for (size_t i = 0; i < required.size(); ++i) {
    wanted.insert(Matched(pod.pod_affinity.held[i]->set().matchers()[0]));
  }

  std::vector<RequiredTerm> terms;
  for (int i = 0; i < std::ssize(required); ++i) {
    const auto& term = given.pod.spec()
                           .affinity()
                           .pod_affinity()
                           .required_during_scheduling_ignored_during_execution(i);
    const PodMatcher& matcher = pod.pod_affinity.held[i]->set().matchers()[0];
    RequiredTerm& required_term = terms.emplace_back(RequiredTermOf(given, *required[i]));
    required_term.attracts = true;
    if (!unmatched.empty()) {
      required_term.cause = unmatched[i];
    } else if (!first_of_group) {
      required_term.cause.summary =
          absl::StrCat("affinity wants a pod with ", absl::StrJoin(wanted, " and "), " ",
                       Beside(*required_term.topology), "; ", NameOf(*company[0]), " is on ",
                       given.nodes().name(company[0]->node.value_or(0)));
    }
    required_term.unlabelled = {
        .summary = absl::StrCat(
            "affinity by ", term.topology_key(), " needs that label, and ",
            labels.DescribeIfUnused(term.topology_key()).value_or("the node lacks it")),
        .fixes = RespellingNodeKey(labels, term.topology_key())};
    for (Cause* cause : {&required_term.cause, &required_term.unlabelled}) {
      cause->fixes.push_back(Preferring(term, /*attracts=*/true, matcher));
    }
  }
  return terms;
}

std::vector<RequiredTerm> AntiAffinityTerms(const Case& given) {
  const PodTemplate& pod = given.candidate.pod;
  std::vector<RequiredTerm> terms;
  for (int i = 0; i < std::ssize(pod.pod_affinity.forbidden); ++i) {
    const Tally& tally = *pod.pod_affinity.forbidden[i];
    const auto& term = given.pod.spec()
                           .affinity()
                           .pod_anti_affinity()
                           .required_during_scheduling_ignored_during_execution(i);
    RequiredTerm& required_term = terms.emplace_back(RequiredTermOf(given, tally));
    required_term.cause = {
        .summary =
            absl::StrCat("anti-affinity forbids a pod with ", Matched(tally.set().matchers()[0]),
                         " ", Beside(*required_term.topology)),
        .fixes = {Preferring(term, /*attracts=*/false, tally.set().matchers()[0])}};
  }
  const size_t own = terms.size();
  for (const PodSet* set : pod.label_class->sets()) {
    for (const Tally* tally : set->tallies()) {
      if (tally->role() != Tally::Role::kWithAntiAffinity) continue;
      RequiredTerm& required_term = terms.emplace_back(RequiredTermOf(given, *tally));
      required_term.cause.summary =
          absl::StrCat("a pod ", Beside(tally->topology()), " has anti-affinity to ",
                       Matched(set->matchers()[0]));
    }
  }
  std::sort(terms.begin() + static_cast<ptrdiff_t>(own), terms.end(),
            [](const RequiredTerm& a, const RequiredTerm& b) {
              return a.cause.summary < b.cause.summary;
            });
  return terms;
}

// Adds the cause of an affinity term. Terms that have the same summary share one cause.
void AddAffinityCause(Cause cause, std::vector<Cause>& causes) {
  const auto same =
      absl::c_find_if(causes, [&](const Cause& each) { return each.summary == cause.summary; });
  if (same != causes.end()) {
    absl::c_move(cause.fixes, std::back_inserter(same->fixes));
  } else if (!cause.summary.empty()) {
    causes.push_back(std::move(cause));
  }
}

// Adds the cause of an anti-affinity term. Replicas with anti-affinity to each other block a node
// twice: by the pending pod's term and by their own. So the cause from a placed pod's term is left
// out if an earlier cause names the same pods.
void AddAntiAffinityCause(Cause cause, bool of_placed_pod, std::vector<Cause>& causes) {
  const auto names_same_pods = [&](const Cause& each) {
    return each.detail == cause.detail && !each.fixes.empty();
  };
  if (of_placed_pod && absl::c_any_of(causes, names_same_pods)) return;
  if (!cause.summary.empty()) causes.push_back(std::move(cause));
}

}  // namespace

Examiner ExaminePodAffinity(const Case& given) {
  std::vector<RequiredTerm> terms = AffinityTerms(given);
  std::ranges::move(AntiAffinityTerms(given), std::back_inserter(terms));
  return [terms = std::move(terms)](NodeId node) {
    std::vector<Cause> causes;
    for (const RequiredTerm& required_term : terms) {
      const DomainId domain = required_term.topology->DomainOf(node);
      const auto near = required_term.pods.find(domain);
      const bool has_matching_pod = near != required_term.pods.end();
      if (has_matching_pod == required_term.attracts) continue;
      Cause cause = domain == kNoDomain ? required_term.unlabelled : required_term.cause;
      if (!required_term.attracts) {
        cause.detail = ListInProse(near->second);
        cause.distance = static_cast<double>(near->second.size());
        std::ranges::move(MovingAway(near->second), std::back_inserter(cause.fixes));
      }
      if (required_term.attracts) {
        AddAffinityCause(std::move(cause), causes);
      } else {
        AddAntiAffinityCause(std::move(cause), /*of_placed_pod=*/required_term.cause.fixes.empty(),
                             causes);
      }
    }
    return causes;
  };
}

}  // namespace pinnace::scheduler
