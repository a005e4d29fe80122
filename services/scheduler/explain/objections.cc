#include "services/scheduler/explain/objections.h"

#include <map>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "services/scheduler/explain/words.h"

namespace pinnace::scheduler {
namespace {

ExaminerMaker* ExaminerOf(absl::string_view rule) {
  static const auto* const kByRule = new std::map<absl::string_view, ExaminerMaker*>{
      {"NodeUnschedulable", ExamineCordons},
      {"NodeName", ExamineNodeName},
      {"TaintToleration", ExamineTaints},
      {"NodeAffinity", ExamineNodeAffinity},
      {"NodePorts", ExaminePorts},
      {"NodeResourcesFit", ExamineResources},
      {"VolumeBinding", ExamineClaims},
      {"PodTopologySpread", ExamineSpread},
      {"InterPodAffinity", ExaminePodAffinity},
  };
  return kByRule->at(rule);
}

// Returns the nodes that `rule` rejects when no other rule runs before it.
NodeSet RejectedAlone(const Case& given, const Rule& rule) {
  Sieve sieve(given.nodes().all());
  sieve.BeginRule(rule.name());
  if (absl::c_linear_search(given.profile.pre_filters, &rule)) {
    rule.PreFilter(given.candidate, sieve);
  }
  if (absl::c_linear_search(given.profile.filters, &rule)) rule.Filter(given.candidate, sieve);
  return given.nodes().all() - sieve.remaining();
}

Cause NominatedForOthers(const Case& given, NodeId node) {
  std::vector<const IndexedPod*> ahead;
  for (const auto& [key, nominated_pod] :
       given.index.nominated_pods().at(given.nodes().name(node))) {
    if (CountsAsPlaced(*nominated_pod, given.candidate)) ahead.push_back(nominated_pod);
  }
  return {.summary = "the node is held for a pod that has preempted others there",
          .detail = ListInProse(ahead)};
}

}  // namespace

std::vector<Objections> FindObjections(const Case& given, const Decision& decision) {
  std::vector<const Rule*> rules = given.profile.filters;
  for (const Rule* rule : given.profile.pre_filters) {
    if (!absl::c_linear_search(rules, rule)) rules.push_back(rule);
  }
  std::vector<Objections> by_node(given.nodes().id_limit());
  for (const Rule* rule : rules) {
    const NodeSet rejected = RejectedAlone(given, *rule);
    if (rejected.empty()) continue;
    const Examiner examine = ExaminerOf(rule->name())(given);
    rejected.ForEach([&](NodeId node) {
      for (Cause& cause : examine(node)) by_node[node].push_back({rule->name(), std::move(cause)});
    });
  }
  for (const Rejection& rejection : decision.rejections) {
    rejection.nodes.ForEach([&](NodeId node) {
      if (by_node[node].empty() &&
          given.index.nominated_pods().contains(given.nodes().name(node))) {
        by_node[node].push_back({rejection.rule, NominatedForOthers(given, node)});
      }
    });
  }
  return by_node;
}

}  // namespace pinnace::scheduler
