#include "tools/plan/absent_owners.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/int_or_percent.h"
#include "libs/object/kind_set.h"
#include "libs/views/budgets.h"
#include "libs/views/pod_status.h"
#include "libs/views/resize.h"
#include "libs/views/workloads.h"

namespace pinnace::plan {
namespace {

// Whether the budget is relative to the scale of its pods' owners.
bool NeedsScale(const v1::PodDisruptionBudgetSpec& spec) {
  return spec.has_max_unavailable() || PercentIn(spec.min_available());
}

// Whether the budget needs a scale, and its status has one that is up to date.
bool ShowsScale(const v1::PodDisruptionBudget& budget) {
  const auto* allowed = FindCondition(budget.status().conditions(), kDisruptionAllowed);
  return NeedsScale(budget.spec()) && budget.status().expected_pods() > 0 &&
         budget.status().observed_generation() >= budget.metadata().generation() &&
         (allowed == nullptr || allowed->reason() != kSyncFailed);
}

bool HasAbsentDeployment(const Object& replica_set, const inspect::Dump& dump) {
  return replica_set.controller() != nullptr &&
         replica_set.controller()->kind == kinds::kDeployment.name &&
         dump.ControllerOf(replica_set) == nullptr;
}

// Clears matchLabelKeys and mismatchLabelKeys. They have been merged into the selectors already,
// and the api-server would merge them again.
void ClearLabelKeys(v1::PodSpec& spec) {
  const auto clear_term = [](v1::PodAffinityTerm& term) {
    term.clear_match_label_keys();
    term.clear_mismatch_label_keys();
  };
  const auto clear_rules = [&](auto& rules) {
    for (auto& term : *rules.mutable_required_during_scheduling_ignored_during_execution()) {
      clear_term(term);
    }
    for (auto& each : *rules.mutable_preferred_during_scheduling_ignored_during_execution()) {
      clear_term(*each.mutable_pod_affinity_term());
    }
  };
  if (spec.affinity().has_pod_affinity()) {
    clear_rules(*spec.mutable_affinity()->mutable_pod_affinity());
  }
  if (spec.affinity().has_pod_anti_affinity()) {
    clear_rules(*spec.mutable_affinity()->mutable_pod_anti_affinity());
  }
  for (auto& constraint : *spec.mutable_topology_spread_constraints()) {
    constraint.clear_match_label_keys();
  }
}

}  // namespace

bool HasAbsentController(const Object& pod, const inspect::Dump& objects) {
  const Owner* owner = pod.controller();
  if (owner == nullptr) return false;
  const Kind* kind = BuiltInKinds().FindByName(owner->api_version, owner->kind);
  return kind == nullptr || (IsWorkload(*kind) && objects.ControllerOf(pod) == nullptr);
}

AbsentOwners::AbsentOwners(const inspect::Dump& dump) {
  for (const auto& [key, set] : dump.Of(kinds::kReplicaSet)) {
    if (!HasAbsentDeployment(*set, dump)) continue;
    workloads_.emplace(inspect::WorkloadName::OfController(*set), 0);
  }
  // The pods of absent workloads, by namespace.
  std::map<absl::string_view, std::vector<const Object*>> pods_of_absent;
  for (const auto& [key, pod] : dump.Of(kinds::kPod)) {
    if (HasAbsentController(*pod, dump)) {
      if (IsPodActive(*pod)) ++workloads_[inspect::WorkloadName::OfPod(*pod)];
      // The budget controller reads the scale of a custom object that is in the dump.
      if (dump.ControllerOf(*pod) == nullptr) pods_of_absent[pod->ns()].push_back(pod.get());
    } else if (!workloads_.empty() && workloads_.contains(inspect::WorkloadName::OfPod(*pod))) {
      pods_of_absent[pod->ns()].push_back(pod.get());
    }
  }
  for (const auto& [key, object] : dump.Of(kinds::kPodDisruptionBudget)) {
    const auto budget = object->As<v1::PodDisruptionBudget>();
    const std::optional<Selector> selector = SelectorOfBudget(*object);
    if (!selector || !ShowsScale(budget)) continue;
    const auto is_guarded = [&](const Object* pod) { return selector->Matches(pod->labels()); };
    if (absl::c_none_of(pods_of_absent[object->ns()], is_guarded)) continue;
    scales_[key] = {Encode(budget.spec().selector()), budget.status().expected_pods()};
  }
}

ObjectPtr AbsentOwners::WithAbsoluteMinAvailable(ObjectPtr object) const {
  const auto scale = scales_.find(object->key());
  if (scale == scales_.end()) return object;
  auto budget = object->As<v1::PodDisruptionBudget>();
  v1::PodDisruptionBudgetSpec& spec = *budget.mutable_spec();
  if (!NeedsScale(spec) || Encode(spec.selector()) != scale->second.selector) return object;
  const int expected = scale->second.expected_pods;
  const int desired =
      spec.has_max_unavailable()
          ? std::max(0, expected - CountOutOf(spec.max_unavailable(), expected, Rounding::kUp))
          : CountOutOf(spec.min_available(), expected, Rounding::kUp);
  spec.clear_max_unavailable();
  spec.clear_min_available();
  spec.mutable_min_available()->set_int_val(desired);
  return Object::From(budget);
}

std::optional<v1::Pod> ReplacementFor(const Object& object) {
  const auto pod = object.As<v1::Pod>();
  if (pod.spec().restart_policy() != "Always") return std::nullopt;
  v1::Pod replacement;
  v1::ObjectMeta& metadata = *replacement.mutable_metadata();
  metadata.set_namespace_(pod.metadata().namespace_());
  if (object.controller()->kind == kinds::kStatefulSet.name) {
    metadata.set_name(pod.metadata().name());
  } else if (!pod.metadata().generate_name().empty()) {
    metadata.set_generate_name(pod.metadata().generate_name());
  } else {
    metadata.set_generate_name(absl::StrCat(object.name(), "-"));
  }
  *metadata.mutable_labels() = pod.metadata().labels();
  *metadata.mutable_owner_references() = pod.metadata().owner_references();

  v1::PodSpec& spec = *replacement.mutable_spec();
  spec = SpecAsHeld(pod, UngrantedRequests::kCount);
  spec.clear_node_name();
  spec.clear_priority();
  spec.clear_preemption_policy();
  spec.clear_ephemeral_containers();
  ClearLabelKeys(spec);
  return replacement;
}

}  // namespace pinnace::plan
