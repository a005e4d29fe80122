#include "tools/plan/dump_gaps.h"

#include <map>

#include <absl/algorithm/container.h>

#include "libs/object/selector.h"
#include "libs/views/pod_spec.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"
#include "tools/inspect/explain/volume_doubts.h"

namespace pinnace::plan {
namespace {

template <typename Status>
void AddWorkloadsWithoutPods(const inspect::Dump& dump, const Kind& kind, std::set<Doubt>& doubts) {
  const ObjectTable& pods = dump.Of(kinds::kPod);
  for (const auto& [key, workload] : dump.Of(kind)) {
    const auto first = pods.LowerBound(key.ns, "");
    const bool namespace_has_pods = first != pods.end() && first->first.ns == key.ns;
    if (namespace_has_pods) continue;
    if (Object::Parsed<Status>(workload->status_bytes()).ready_replicas() == 0) continue;
    doubts.insert({inspect::WorkloadName::Of(*workload),
                   "it has pods, and the dump does not show where they are; add pods"});
  }
}

// Whether the term selects namespaces by a label other than their name, which is always known.
bool NeedsNamespaceLabels(const v1::PodAffinityTerm& term) {
  const absl::StatusOr<Selector> selector = Selector::From(term.namespace_selector());
  return selector.ok() && absl::c_any_of(selector->requirements(), [](const Requirement& each) {
           return each.key != "kubernetes.io/metadata.name";
         });
}

bool HasTermOnNamespaceLabels(const Object& pod) {
  const v1::Affinity affinity = AffinityOfPod(pod);
  const auto has_such_term = [](const auto& rules) {
    return absl::c_any_of(rules.required_during_scheduling_ignored_during_execution(),
                          NeedsNamespaceLabels);
  };
  return has_such_term(affinity.pod_affinity()) || has_such_term(affinity.pod_anti_affinity());
}

// Returns the pod selectors of the dump's required anti-affinity terms that depend on a namespace's
// labels. Each selector is listed once, under its text.
std::map<std::string, Selector> AntiAffinitySelectorsNeedingNamespaceLabels(
    const inspect::Dump& dump) {
  std::map<std::string, Selector> selectors;
  for (const auto& [key, pod] : dump.Of(kinds::kPod)) {
    const v1::Affinity affinity = AffinityOfPod(*pod);
    for (const v1::PodAffinityTerm& term :
         affinity.pod_anti_affinity().required_during_scheduling_ignored_during_execution()) {
      if (!NeedsNamespaceLabels(term)) continue;
      const absl::StatusOr<Selector> selector = Selector::From(term.label_selector());
      if (selector.ok()) selectors.emplace(selector->ToString(), *selector);
    }
  }
  return selectors;
}

}  // namespace

std::set<Doubt> DoubtsOfMissingPods(const inspect::Dump& dump) {
  std::set<Doubt> doubts;
  // A live Pinnace cluster is copied whole. Its statuses may lag behind its pods, but that does not
  // mean that pods are missing.
  if (dump.is_pinnace) return doubts;
  AddWorkloadsWithoutPods<v1::DeploymentStatus>(dump, kinds::kDeployment, doubts);
  AddWorkloadsWithoutPods<v1::ReplicaSetStatus>(dump, kinds::kReplicaSet, doubts);
  AddWorkloadsWithoutPods<v1::StatefulSetStatus>(dump, kinds::kStatefulSet, doubts);
  return doubts;
}

std::set<Doubt> DoubtsOfMissingVolumeUsers(const inspect::Dump& dump,
                                           const std::set<std::string>& nodes) {
  std::set<absl::string_view> nodes_with_missing_user;
  for (const std::string& name : nodes) {
    const ObjectPtr& node = dump.Of(kinds::kNode).Find("", name);
    if (node == nullptr) continue;
    const auto status = Object::Parsed<v1::NodeStatus>(node->status_bytes());
    if (!status.volumes_in_use().empty()) nodes_with_missing_user.insert(name);
  }
  if (nodes_with_missing_user.empty()) return {};
  for (const auto& [key, pod] : dump.Of(kinds::kPod)) {
    if (!nodes_with_missing_user.contains(pod->node_name())) continue;
    if (inspect::MayAttachVolume(Object::Parsed<v1::PodSpec>(pod->spec_bytes()))) {
      nodes_with_missing_user.erase(pod->node_name());
    }
  }
  std::set<Doubt> doubts;
  for (const absl::string_view name : nodes_with_missing_user) {
    doubts.insert({{.name = std::string(name), .kind = kinds::kNode.Singular()},
                   "it has a volume in use by a pod that is not in the dump; dump all namespaces, "
                   "with -A"});
  }
  return doubts;
}

std::set<Doubt> DoubtsOfMissingNamespaces(const inspect::Dump& dump,
                                          const std::vector<ObjectPtr>& placed) {
  if (placed.empty() || !dump.Of(kinds::kNamespace).empty()) return {};
  const std::map<std::string, Selector> selectors =
      AntiAffinitySelectorsNeedingNamespaceLabels(dump);
  std::set<Doubt> doubts;
  for (const ObjectPtr& pod : placed) {
    const auto selects_pod = [&](const auto& each) { return each.second.Matches(pod->labels()); };
    if (!HasTermOnNamespaceLabels(*pod) && absl::c_none_of(selectors, selects_pod)) continue;
    doubts.insert({inspect::WorkloadName::OfPod(*pod),
                   "where it fits depends on a namespaceSelector, and the dump has no namespace's "
                   "labels; add namespaces"});
  }
  return doubts;
}

}  // namespace pinnace::plan
