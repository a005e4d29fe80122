#include "services/controller-manager/daemon_sets/daemon_pods.h"

#include <absl/algorithm/container.h>

#include "libs/object/well_known.h"
#include "libs/views/node_affinity.h"
#include "libs/views/taints.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kNameField[] = "metadata.name";

// Makes the pod tolerate that taint with no time limit.
void AddOrUpdateToleration(const char* key, const char* effect, v1::PodSpec& spec) {
  auto& tolerations = *spec.mutable_tolerations();
  const auto existing = absl::c_find_if(tolerations, [&](const v1::Toleration& toleration) {
    return toleration.key() == key && toleration.effect() == effect &&
           toleration.operator_() == "Exists";
  });
  v1::Toleration& toleration = existing != tolerations.end() ? *existing : *tolerations.Add();
  toleration.set_key(key);
  toleration.set_operator_("Exists");
  toleration.set_effect(effect);
  toleration.clear_toleration_seconds();
}

}  // namespace

void AddDaemonTolerations(v1::PodSpec& spec) {
  for (const char* key : {kNotReadyTaint, kUnreachableTaint}) {
    AddOrUpdateToleration(key, kNoExecute, spec);
  }
  for (const char* key : {"node.kubernetes.io/disk-pressure", "node.kubernetes.io/memory-pressure",
                          "node.kubernetes.io/pid-pressure", kUnschedulableTaint}) {
    AddOrUpdateToleration(key, kNoSchedule, spec);
  }
  if (spec.host_network()) {
    AddOrUpdateToleration("node.kubernetes.io/network-unavailable", kNoSchedule, spec);
  }
}

NodeFit FitOn(const Object& node, const v1::PodSpec& spec) {
  if (!spec.node_name().empty() && spec.node_name() != node.name()) return {};
  if (!MeetsNodeAffinity(spec, node.name(), node.labels())) return {};
  NodeFit fit{.should_run = true, .should_continue_running = true};
  const auto node_spec = Object::Parsed<v1::NodeSpec>(node.spec_bytes());
  for (const v1::Taint& taint : node_spec.taints()) {
    if (taint.effect() == kPreferNoSchedule || FindToleration(spec.tolerations(), taint)) continue;
    if (taint.effect() == kNoExecute) return {};
    fit.should_run = false;
  }
  return fit;
}

void SetTargetNode(const std::string& node, v1::PodSpec& spec) {
  v1::NodeSelector& required = *spec.mutable_affinity()
                                    ->mutable_node_affinity()
                                    ->mutable_required_during_scheduling_ignored_during_execution();
  required.Clear();
  v1::NodeSelectorRequirement& name = *required.add_node_selector_terms()->add_match_fields();
  name.set_key(kNameField);
  name.set_operator_("In");
  name.add_values(node);
}

std::string TargetNodeOf(const Object& pod) {
  if (!pod.node_name().empty()) return std::string(pod.node_name());
  const auto spec = Object::Parsed<v1::PodSpec>(pod.spec_bytes());
  const v1::NodeSelector& required =
      spec.affinity().node_affinity().required_during_scheduling_ignored_during_execution();
  for (const v1::NodeSelectorTerm& term : required.node_selector_terms()) {
    for (const v1::NodeSelectorRequirement& field : term.match_fields()) {
      if (field.key() == kNameField && field.operator_() == "In" && field.values_size() == 1) {
        return field.values(0);
      }
    }
  }
  return "";
}

}  // namespace pinnace::controller_manager
