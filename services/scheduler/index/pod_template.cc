#include "services/scheduler/index/pod_template.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/well_known.h"
#include "libs/api/wire.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::scheduling {
namespace {

using Role = Tally::Role;

constexpr int kDefaultHostSkew = 3;
constexpr int kDefaultZoneSkew = 5;

std::string TemplateKey(const Object& pod) {
  std::string key = LabelClassKey(pod);
  if (const Owner* owner = pod.controller()) {
    absl::StrAppend(&key, " ", owner->api_version, " ", owner->kind, " ", owner->name.size(), " ",
                    owner->name);
  }
  absl::StrAppend(&key, "\n", wire::Without(pod.spec_bytes(), {v1::PodSpec::kNodeNameFieldNumber}));
  return key;
}

// Every occurrence of one field, as a key for whatever is computed from it.
std::string FieldKey(absl::string_view message, int number) {
  std::string key;
  wire::Reader reader(message);
  for (wire::Field field; reader.Next(field);) {
    if (field.number == number) absl::StrAppend(&key, field.whole);
  }
  return key;
}

std::string NodeAffinityKey(absl::string_view spec) {
  return FieldKey(spec, v1::PodSpec::kNodeSelectorFieldNumber) +
         FieldKey(wire::Bytes(spec, {v1::PodSpec::kAffinityFieldNumber}),
                  v1::Affinity::kNodeAffinityFieldNumber);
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

}  // namespace

std::shared_ptr<PodTemplate> TemplateCompiler::TemplateOf(const Object& pod) {
  return templates_.Get(TemplateKey(pod), [&](absl::string_view) { return Compile(pod); });
}

PodTemplate TemplateCompiler::Compile(const Object& pod) {
  const absl::string_view bytes = pod.spec_bytes();
  const auto spec = Object::Parsed<v1::PodSpec>(bytes);
  PodTemplate compiled{
      .scheduler_name = spec.scheduler_name(),
      .priority = spec.priority(),
      .gated = !spec.scheduling_gates().empty(),
      .label_class = sets_.ClassOf(pod),
      .requests = requests_.Of(spec),
      .host_ports = HostPortsOf(spec),
      .tolerations = tolerations_.Get(FieldKey(bytes, v1::PodSpec::kTolerationsFieldNumber),
                                      [&](auto) { return spec.tolerations(); }),
      .node_affinity = node_affinities_.Get(NodeAffinityKey(bytes),
                                            [&](auto) { return NodeAffinityTerms::Of(spec); }),
      .pod_affinity = CompilePodAffinity(spec.affinity(), pod.ns()),
      .spread_by_default = spec.topology_spread_constraints().empty(),
  };
  for (const v1::TopologySpreadConstraint& constraint : spec.topology_spread_constraints()) {
    compiled.spread.push_back(CompileSpread(constraint, pod));
  }
  return compiled;
}

PodAffinityTerms TemplateCompiler::CompilePodAffinity(const v1::Affinity& affinity,
                                                      absl::string_view ns) {
  PodAffinityTerms terms;
  const auto tally = [&](const v1::PodAffinityTerm& term, Role role, int weight = 0) {
    return tallies_.Get(sets_.SetOf({MatcherOf(term, ns)}), term.topology_key(), role, weight);
  };
  const auto prefer = [&](const v1::PodAffinityTerm& term, int weight) {
    terms.preferred.push_back({tally(term, Role::kMembers), weight});
    terms.held.push_back(tally(term, Role::kPreferring, weight));
  };
  const v1::PodAffinity& near = affinity.pod_affinity();
  const v1::PodAntiAffinity& apart = affinity.pod_anti_affinity();

  const auto& required = near.required_during_scheduling_ignored_during_execution();
  if (!required.empty()) {
    std::vector<PodMatcher> matchers;
    for (const v1::PodAffinityTerm& term : required) matchers.push_back(MatcherOf(term, ns));
    const std::shared_ptr<PodSet> matching_all = sets_.SetOf(std::move(matchers));
    for (const v1::PodAffinityTerm& term : required) {
      terms.required.push_back(tallies_.Get(matching_all, term.topology_key(), Role::kMembers));
      terms.held.push_back(tally(term, Role::kRequiring));
    }
  }
  for (const auto& term : apart.required_during_scheduling_ignored_during_execution()) {
    terms.forbidden.push_back(tally(term, Role::kMembers));
    terms.held.push_back(tally(term, Role::kShunning));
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
                                                 const Object& pod) {
  std::optional<Selector> selector = SpreadSelector(constraint, pod.labels());
  const bool matches_self = selector && selector->Matches(pod.labels());
  // Unlike in affinity, an empty selector counts no pod.
  if (selector && selector->empty()) selector.reset();
  const PodMatcher matcher{.selector = std::move(selector), .namespaces = {std::string(pod.ns())}};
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

void TemplateCompiler::SetDefaultSpread(PodTemplate& pod, const Selector& selector) {
  if (pod.default_spread_selector == selector) return;
  pod.default_spread_selector = selector;
  pod.spread.clear();
  if (selector.empty()) return;
  const std::shared_ptr<PodSet> peers =
      sets_.SetOf({{.selector = selector, .namespaces = {std::string(pod.label_class->ns())}}});
  pod.spread = {
      {.pods = tallies_.Get(peers, kHostnameLabel, Role::kLiveMembers),
       .max_skew = kDefaultHostSkew},
      {.pods = tallies_.Get(peers, kZoneLabel, Role::kLiveMembers), .max_skew = kDefaultZoneSkew},
  };
}

}  // namespace pinnace::scheduling
