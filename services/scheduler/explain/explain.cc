#include "services/scheduler/explain/explain.h"

#include <absl/strings/str_cat.h>

#include "services/scheduler/explain/notes.h"
#include "services/scheduler/explain/remedies.h"
#include "services/scheduler/explain/words.h"
#include "services/scheduler/index/trial.h"
#include "services/scheduler/preemption.h"

namespace pinnace::scheduler {
namespace {

void AddVerdicts(const Case& given, const Decision& decision,
                 const std::vector<Objections>& by_node, v1::ExplainResponse& explanation) {
  for (const NodeVerdict& verdict : VerdictsOf(given.index, decision)) {
    v1::NodeVerdict& node = *explanation.add_nodes();
    node.set_name(verdict.node);
    node.set_feasible(verdict.rejected_by.empty());
    node.mutable_reasons()->Add(verdict.reasons.begin(), verdict.reasons.end());
    node.mutable_scores()->insert(verdict.scores.begin(), verdict.scores.end());
    node.set_total(verdict.total);
    for (const auto& [rule, cause] : by_node[given.nodes().Find(verdict.node).value_or(0)]) {
      v1::Objection& objection = *node.add_objections();
      objection.set_rule(std::string(rule));
      objection.set_summary(cause.summary);
      objection.set_detail(cause.detail);
    }
  }
}

void AddRemedies(const Case& given, const Decision& decision,
                 const std::vector<Objections>& by_node, v1::ExplainResponse& explanation) {
  explanation.set_message(WhyUnschedulable(given.index, decision));
  for (v1::Remedy& remedy : FindRemedies(given, by_node)) {
    *explanation.add_remedies() = std::move(remedy);
  }
  const PreemptionSearch search =
      SearchPreemption(given.index, given.profile, given.candidate, decision);
  if (!search.found) return;
  v1::Preemption& preemption = *explanation.mutable_preemption();
  preemption.set_node(given.nodes().name(search.found->node));
  for (const IndexedPod* victim : search.found->victims) preemption.add_victims(NameOf(*victim));
  preemption.set_budget_violations(search.found->budget_violations);
}

}  // namespace

v1::ExplainResponse Explain(ClusterIndex& index, const std::vector<Profile>& profiles,
                            const Object& pod, const std::optional<v1::Placement>& past) {
  const auto parsed = pod.As<v1::Pod>();
  const Profile* named = FindProfile(profiles, parsed.spec().scheduler_name());
  const Profile& profile = named != nullptr ? *named : profiles.front();

  Trial trial(index);
  const IndexedPod* self = index.FindPod(pod.key());
  if (self != nullptr && self->node) trial.Remove(*self, *self->node);
  const auto compiled = index.Compile(pod, profile.config.options.default_spread);
  const Case given{index, profile, parsed, {.pod = *compiled, .self = self}};
  const Decision decision = Decide(index, profile, given.candidate);
  const std::vector<Objections> by_node = FindObjections(given, decision);

  v1::ExplainResponse explanation;
  explanation.set_pod(absl::StrCat(pod.ns(), "/", pod.name()));
  explanation.set_profile(profile.config.scheduler_name);
  AddVerdicts(given, decision, by_node, explanation);
  if (!pod.node_name().empty()) {
    const std::optional<NodeId> home = index.nodes().Find(pod.node_name());
    v1::Placement& placement = *explanation.mutable_placement();
    if (past) placement = *past;
    placement.set_node(std::string(pod.node_name()));
    placement.set_still_fits(home && decision.feasible.set.Contains(*home));
  } else if (!decision.fits()) {
    AddRemedies(given, decision, by_node, explanation);
  }
  for (std::string& note : NotesOn(given, explanation)) explanation.add_notes(std::move(note));
  return explanation;
}

}  // namespace pinnace::scheduler
