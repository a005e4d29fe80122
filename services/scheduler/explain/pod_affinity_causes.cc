// Required affinity and anti-affinity, the pod's own and that of the pods already placed. Tallies
// know only how many pods there are, so this finds out which.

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

// What one term has against a node, by the node's domain.
struct Tie {
  const Topology* topology = nullptr;
  std::map<DomainId, Neighbours> pods;
  bool attracts = false;  // Then it is the domains without pods that fail.
  Cause cause;
  Cause unlabelled;  // Only if it attracts.
};

// The pods that a tally counts, in order of their nodes.
Neighbours CountedBy(const Case& given, const Tally& tally) {
  Neighbours counted;
  for (const auto& [node, count] : tally.by_node()) {
    for (const IndexedPod* pod : given.index.PodsOn(node)) {
      const auto is_it = [&](const TallyPtr& held) { return held.get() == &tally; };
      if (tally.role() == Tally::Role::kShunning
              ? absl::c_any_of(pod->compiled->pod_affinity.held, is_it)
              : pod->compiled->label_class->IsIn(tally.set())) {
        counted.push_back(pod);
      }
    }
  }
  return counted;
}

Tie TieOf(const Case& given, const Tally& tally) {
  Tie tie{.topology = &tally.topology()};
  for (const IndexedPod* pod : CountedBy(given, tally)) {
    tie.pods[tally.topology().DomainOf(pod->node.value_or(0))].push_back(pod);
  }
  tie.pods.erase(kNoDomain);
  return tie;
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
      absl::c_find_if(required, [&](const auto& each) { return SameMessage(each, term); });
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
        attracts ? MakePreferred(*spec.mutable_affinity()->mutable_pod_affinity(), term)
                 : MakePreferred(*spec.mutable_affinity()->mutable_pod_anti_affinity(), term);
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

// Why not a single pod meets one term.
Cause Unmatched(const Case& given, const PodMatcher& matcher) {
  if (!matcher.selector) return {.summary = "affinity has no labelSelector, so no pod matches it"};
  Cause cause{.summary = absl::StrCat("affinity wants a pod with ", Matched(matcher), ", but ")};
  const Vocabulary labels = Vocabulary::OfPods(given.index);
  const Selector& selector = *matcher.selector;
  for (const Requirement& each : selector.requirements()) {
    const std::optional<std::string> meant = labels.KeyMeantBy(each.key);
    if (!labels.Doubt(each) ||
        !(meant || (each.values.size() == 1 && labels.ValueMeantBy(each.key, each.values[0])))) {
      continue;
    }
    cause.summary += labels.Doubt(each).value_or("");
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

// Why no pod meets all the terms, as it concerns each. A term that is blameless gets no words.
std::vector<Cause> WhyNoCompany(const Case& given) {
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

std::vector<Tie> Attractions(const Case& given) {
  const PodTemplate& pod = given.candidate.pod;
  const std::vector<TallyPtr>& required = pod.pod_affinity.required;
  if (required.empty()) return {};
  const bool first_of_group =
      pod.label_class->IsIn(required[0]->set()) &&
      absl::c_all_of(required, [](const TallyPtr& pods) { return pods->by_domain().empty(); });
  const Neighbours company = CountedBy(given, *required[0]);
  const std::vector<Cause> lonely =
      company.empty() && !first_of_group ? WhyNoCompany(given) : std::vector<Cause>();
  const Vocabulary labels = Vocabulary::OfNodes(given.nodes());
  // A pod that matches only the term at hand is no company.
  std::set<std::string> wanted;
  for (size_t i = 0; i < required.size(); ++i) {
    wanted.insert(Matched(pod.pod_affinity.held[i]->set().matchers()[0]));
  }

  std::vector<Tie> ties;
  for (int i = 0; i < std::ssize(required); ++i) {
    const auto& term = given.pod.spec()
                           .affinity()
                           .pod_affinity()
                           .required_during_scheduling_ignored_during_execution(i);
    const PodMatcher& matcher = pod.pod_affinity.held[i]->set().matchers()[0];
    Tie& tie = ties.emplace_back(TieOf(given, *required[i]));
    tie.attracts = true;
    if (!lonely.empty()) {
      tie.cause = lonely[i];
    } else if (!first_of_group) {
      tie.cause.summary = absl::StrCat("affinity wants a pod with ", absl::StrJoin(wanted, " and "),
                                       " ", Beside(*tie.topology), "; ", NameOf(*company[0]),
                                       " is on ", given.nodes().name(company[0]->node.value_or(0)));
    }
    tie.unlabelled = {
        .summary = absl::StrCat("affinity by ", term.topology_key(), " needs that label, and ",
                                labels.Doubt(term.topology_key()).value_or("the node lacks it")),
        .fixes = RespellingNodeKey(labels, term.topology_key())};
    for (Cause* cause : {&tie.cause, &tie.unlabelled}) {
      cause->fixes.push_back(Preferring(term, true, matcher));
    }
  }
  return ties;
}

std::vector<Tie> Repulsions(const Case& given) {
  const PodTemplate& pod = given.candidate.pod;
  std::vector<Tie> ties;
  for (int i = 0; i < std::ssize(pod.pod_affinity.forbidden); ++i) {
    const Tally& tally = *pod.pod_affinity.forbidden[i];
    const auto& term = given.pod.spec()
                           .affinity()
                           .pod_anti_affinity()
                           .required_during_scheduling_ignored_during_execution(i);
    Tie& tie = ties.emplace_back(TieOf(given, tally));
    tie.cause = {
        .summary = absl::StrCat("anti-affinity forbids a pod with ",
                                Matched(tally.set().matchers()[0]), " ", Beside(*tie.topology)),
        .fixes = {Preferring(term, false, tally.set().matchers()[0])}};
  }
  const size_t own = ties.size();
  for (const PodSet* set : pod.label_class->sets()) {
    for (const Tally* tally : set->tallies()) {
      if (tally->role() != Tally::Role::kShunning) continue;
      ties.emplace_back(TieOf(given, *tally)).cause.summary =
          absl::StrCat("a pod ", Beside(tally->topology()), " has anti-affinity to ",
                       Matched(set->matchers()[0]));
    }
  }
  std::sort(ties.begin() + static_cast<ptrdiff_t>(own), ties.end(),
            [](const Tie& a, const Tie& b) { return a.cause.summary < b.cause.summary; });
  return ties;
}

}  // namespace

Examiner ExaminePodAffinity(const Case& given) {
  std::vector<Tie> ties = Attractions(given);
  std::ranges::move(Repulsions(given), std::back_inserter(ties));
  return [ties = std::move(ties)](NodeId node) {
    std::vector<Cause> causes;
    for (const Tie& tie : ties) {
      const DomainId domain = tie.topology->DomainOf(node);
      const auto near = tie.pods.find(domain);
      if ((near == tie.pods.end()) != tie.attracts) continue;
      Cause cause = domain == kNoDomain ? tie.unlabelled : tie.cause;
      if (!tie.attracts) {
        cause.detail = Several(near->second);
        cause.distance = static_cast<double>(near->second.size());
        std::ranges::move(MovingAway(near->second), std::back_inserter(cause.fixes));
      }
      // Replicas that shun each other are in the way twice, and several terms may share one
      // trouble.
      const auto said = absl::c_find_if(causes, [&](const Cause& each) {
        return tie.attracts
                   ? each.summary == cause.summary
                   : each.detail == cause.detail && !each.fixes.empty() && tie.cause.fixes.empty();
      });
      if (said != causes.end() && tie.attracts) {
        std::ranges::move(cause.fixes, std::back_inserter(said->fixes));
      }
      if (said == causes.end() && !cause.summary.empty()) causes.push_back(std::move(cause));
    }
    return causes;
  };
}

}  // namespace pinnace::scheduler
