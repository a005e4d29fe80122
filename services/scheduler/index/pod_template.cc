#include "services/scheduler/index/pod_template.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/claims.h"
#include "libs/views/pod_spec.h"
#include "libs/views/resize.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::scheduler {
namespace {

using Role = Tally::Role;

std::string TemplateKey(const Object& pod) {
  std::string key = LabelClassKey(pod);
  if (const Owner* owner = pod.controller()) {
    absl::StrAppend(&key, " ", owner->api_version, " ", owner->kind, " ", owner->name.size(), " ",
                    owner->name);
  }
  const std::string held = HeldRequestsKey(pod);
  absl::StrAppend(&key, "\n", held.size(), " ", held, SpecKeyIgnoringNode(pod));
  return key;
}

// A selector that is absent or not valid matches nothing.
std::optional<Selector> SelectorIf(bool present, const v1::LabelSelector& selector) {
  if (!present) return std::nullopt;
  absl::StatusOr<Selector> parsed = Selector::From(selector);
  return parsed.ok() ? std::optional(*std::move(parsed)) : std::nullopt;
}

PodMatcher MatcherOf(const v1::PodAffinityTerm& term, absl::string_view own_namespace) {
  PodMatcher matcher{
      .selector = SelectorIf(term.has_label_selector(), term.label_selector()),
      .namespaces = {term.namespaces().begin(), term.namespaces().end()},
      .namespace_selector = SelectorIf(term.has_namespace_selector(), term.namespace_selector()),
  };
  if (term.namespaces().empty() && !term.has_namespace_selector()) {
    matcher.namespaces.emplace_back(own_namespace);
  }
  return matcher;
}

// Kubernetes 1.34 also tests the namespaceSelector of the pod that it is placing against no labels
// at all. So a selector that only excludes, such as `env notin (prod)`, matches every namespace.
// The terms of pods that are already placed work as written.
PodMatcher IncomingMatcherOf(const v1::PodAffinityTerm& term, absl::string_view own_namespace) {
  PodMatcher matcher = MatcherOf(term, own_namespace);
  if (matcher.namespace_selector && matcher.namespace_selector->Matches(Labels())) {
    matcher.namespace_selector = Selector();
  }
  return matcher;
}

std::optional<Selector> SpreadSelector(const v1::TopologySpreadConstraint& constraint,
                                       const Labels& own_labels) {
  const auto stated = SelectorIf(constraint.has_label_selector(), constraint.label_selector());
  if (!stated) return std::nullopt;
  std::vector<Requirement> requirements = stated->requirements();
  for (const std::string& key : constraint.match_label_keys()) {
    if (const auto value = own_labels.Find(key)) {
      requirements.push_back({.key = key, .values = {std::string(*value)}});
    }
  }
  return Selector(std::move(requirements));
}

std::vector<std::string> ImagesOf(const v1::PodSpec& spec) {
  std::vector<std::string> images;
  for (const auto* containers : {&spec.init_containers(), &spec.containers()}) {
    for (const v1::Container& container : *containers) {
      const std::string& image = container.image();
      const bool tagged = image.find(':', image.rfind('/') + 1) != std::string::npos;
      images.push_back(tagged ? image : image + ":latest");
    }
  }
  return images;
}

}  // namespace

DefaultSpread DefaultSpread::System() {
  DefaultSpread spread{.needs_keys = false};
  for (const auto& [key, skew] :
       {std::pair<const char*, int>{kHostnameLabel, 3}, {kZoneLabel, 5}}) {
    v1::TopologySpreadConstraint& constraint = spread.constraints.emplace_back();
    constraint.set_topology_key(key);
    constraint.set_max_skew(skew);
    constraint.set_when_unsatisfiable("ScheduleAnyway");
  }
  return spread;
}

std::shared_ptr<PodTemplate> TemplateCompiler::TemplateOf(const Object& pod) {
  return templates_.Get(TemplateKey(pod), [&](absl::string_view) { return Compile(pod); });
}

PodTemplate TemplateCompiler::Compile(const Object& pod) {
  const v1::PodSpec spec = HeldRequestsKey(pod).empty()
                               ? Object::Parsed<v1::PodSpec>(pod.spec_bytes())
                               : SpecAsHeld(pod.As<v1::Pod>(), UngrantedRequests::kCount);
  PodTemplate compiled{
      .scheduler_name = spec.scheduler_name(),
      .priority = spec.priority(),
      .preempts = spec.preemption_policy() != "Never",
      .gated = !spec.scheduling_gates().empty(),
      .label_class = sets_.ClassOf(pod),
      .requests = requests_.Of(spec),
      .host_ports = HostPortsOf(spec),
      .images = ImagesOf(spec),
      .tolerations =
          tolerations_.Get(TolerationsKey(pod), [&](auto) { return spec.tolerations(); }),
      .node_affinity = node_affinities_.Get(NodeAffinityKey(pod),
                                            [&](auto) { return NodeAffinityTerms::Of(spec); }),
      .pod_affinity = CompilePodAffinity(spec.affinity(), pod.ns()),
      .spread_by_default = spec.topology_spread_constraints().empty(),
  };
  for (const absl::string_view claim : ClaimsOf(pod)) {
    compiled.claims.push_back({std::string(pod.ns()), std::string(claim)});
  }
  for (const v1::TopologySpreadConstraint& constraint : spec.topology_spread_constraints()) {
    compiled.spread.push_back(
        CompileSpread(constraint, SpreadSelector(constraint, pod.labels()), *compiled.label_class));
  }
  return compiled;
}

PodAffinityTerms TemplateCompiler::CompilePodAffinity(const v1::Affinity& affinity,
                                                      absl::string_view ns) {
  PodAffinityTerms terms;
  const auto tally = [&](const v1::PodAffinityTerm& term, Role role, int weight = 0) {
    const PodMatcher matcher =
        role == Role::kMembers ? IncomingMatcherOf(term, ns) : MatcherOf(term, ns);
    return tallies_.Get(sets_.SetOf({matcher}), term.topology_key(), role, weight);
  };
  const auto prefer = [&](const v1::PodAffinityTerm& term, int weight) {
    terms.preferred.push_back({tally(term, Role::kMembers), weight});
    terms.held.push_back(tally(term, Role::kWithPreference, weight));
  };
  const v1::PodAffinity& near = affinity.pod_affinity();
  const v1::PodAntiAffinity& apart = affinity.pod_anti_affinity();

  const auto& required = near.required_during_scheduling_ignored_during_execution();
  if (!required.empty()) {
    std::vector<PodMatcher> matchers;
    for (const v1::PodAffinityTerm& term : required) {
      matchers.push_back(IncomingMatcherOf(term, ns));
    }
    const std::shared_ptr<PodSet> matching_all = sets_.SetOf(std::move(matchers));
    for (const v1::PodAffinityTerm& term : required) {
      terms.required.push_back(tallies_.Get(matching_all, term.topology_key(), Role::kMembers));
      terms.held.push_back(tally(term, Role::kWithAffinity));
    }
  }
  for (const auto& term : apart.required_during_scheduling_ignored_during_execution()) {
    terms.forbidden.push_back(tally(term, Role::kMembers));
    terms.held.push_back(tally(term, Role::kWithAntiAffinity));
  }
  for (const auto& each : near.preferred_during_scheduling_ignored_during_execution()) {
    prefer(each.pod_affinity_term(), each.weight());
  }
  for (const auto& each : apart.preferred_during_scheduling_ignored_during_execution()) {
    prefer(each.pod_affinity_term(), -each.weight());
  }
  return terms;
}

SpreadConstraint TemplateCompiler::CompileSpread(const v1::TopologySpreadConstraint& constraint,
                                                 std::optional<Selector> selector,
                                                 const LabelClass& own) {
  const bool matches_self = selector && selector->Matches(own.labels());
  // Unlike in affinity, an empty selector counts no pod.
  if (selector && selector->empty()) selector.reset();
  const PodMatcher matcher{.selector = std::move(selector), .namespaces = {std::string(own.ns())}};
  return {
      .pods = tallies_.Get(sets_.SetOf({matcher}), constraint.topology_key(), Role::kLiveMembers),
      .hard = constraint.when_unsatisfiable() == "DoNotSchedule",
      .max_skew = constraint.max_skew(),
      .min_domains = constraint.has_min_domains() ? constraint.min_domains() : 1,
      .honors_node_affinity = constraint.node_affinity_policy() != "Ignore",
      .honors_taints = constraint.node_taints_policy() == "Honor",
      .matches_self = matches_self,
  };
}

void TemplateCompiler::SetDefaultSpread(PodTemplate& pod, const Selector& peers,
                                        const DefaultSpread& spread) {
  if (pod.default_spread_selector == peers) return;
  pod.default_spread_selector = peers;
  pod.spread_needs_keys = spread.needs_keys;
  pod.spread.clear();
  if (peers.empty()) return;
  for (const v1::TopologySpreadConstraint& constraint : spread.constraints) {
    pod.spread.push_back(CompileSpread(constraint, peers, *pod.label_class));
  }
}

}  // namespace pinnace::scheduler
