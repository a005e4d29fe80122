#include "tools/inspect/explain/observed_mutation.h"

#include <algorithm>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>

#include "libs/kinds/core/pod_defaults.h"
#include "libs/object/conditions.h"
#include "libs/object/encode.h"
#include "libs/object/quantity.h"
#include "libs/views/resources.h"
#include "tools/inspect/explain/required_nodes.h"

namespace pinnace::inspect {
namespace {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

const v1::Container* ContainerNamed(const Repeated<v1::Container>& containers,
                                    const std::string& name) {
  const auto found =
      absl::c_find_if(containers, [&](const v1::Container& each) { return each.name() == name; });
  return found == containers.end() ? nullptr : &*found;
}

// Calls `visit` with each of the mutation's admitted containers that the template has too.
void ForEachAskedContainer(ObservedMutation& mutation, const auto& visit) {
  for (v1::Container& admitted : *mutation.admitted.mutable_containers()) {
    const v1::Container* asked = ContainerNamed(mutation.asked.containers(), admitted.name());
    if (asked != nullptr) visit(*asked, admitted);
  }
  for (v1::Container& admitted : *mutation.admitted.mutable_init_containers()) {
    const v1::Container* asked = ContainerNamed(mutation.asked.init_containers(), admitted.name());
    if (asked != nullptr) visit(*asked, admitted);
  }
}

// A pod's generation increases with each change to its spec, and a resize is one of the few changes
// that are allowed.
bool MayHaveBeenResized(const v1::Pod& pod) {
  const auto& conditions = pod.status().conditions();
  return pod.metadata().generation() > 1 || !pod.status().resize().empty() ||
         FindCondition(conditions, "PodResizePending") != nullptr ||
         FindCondition(conditions, "PodResizeInProgress") != nullptr;
}

// Whether the DaemonSet controller or the api-server adds this toleration, as they do in Pinnace
// too.
bool IsBuiltInToleration(const v1::Toleration& toleration, bool of_daemon) {
  return absl::StartsWith(toleration.key(), "node.kubernetes.io/") &&
         (of_daemon || toleration.has_toleration_seconds());
}

void RestoreAskedAmounts(const v1::Container& asked, v1::Container& admitted) {
  v1::ResourceRequirements& resources = *admitted.mutable_resources();
  for (const auto& [name, amount] : asked.resources().requests()) {
    (*resources.mutable_requests())[name] = amount;
  }
  for (const auto& [name, amount] : asked.resources().limits()) {
    (*resources.mutable_limits())[name] = amount;
  }
}

// Drops from the mutation whatever an older template may have had, and keeps the additions that
// restrict where a pod fits.
void KeepOnlyRestrictions(ObservedMutation& mutation) {
  const v1::PodSpec& asked = mutation.asked;
  v1::PodSpec& admitted = mutation.admitted;
  for (const auto& [key, value] : asked.node_selector()) {
    (*admitted.mutable_node_selector())[key] = value;
  }
  if (asked.affinity().has_node_affinity()) admitted.mutable_affinity()->clear_node_affinity();
  // If the template still names the pod's RuntimeClass, the pod's tolerations may be from that
  // class, and are kept.
  const bool has_class =
      asked.has_runtime_class_name() && asked.runtime_class_name() == admitted.runtime_class_name();
  if (!has_class) admitted.clear_tolerations();
  admitted.set_scheduler_name(asked.scheduler_name());
  admitted.clear_priority_class_name();
}

// Whether the entry for `key` is the same in both maps, or is in neither.
template <typename Map>
bool AgreeOn(const Map& first, const Map& second, const std::string& key, const auto& value_of) {
  const auto one = first.find(key);
  const auto other = second.find(key);
  if (one == first.end() || other == second.end()) {
    return one == first.end() && other == second.end();
  }
  return value_of(one->second) == value_of(other->second);
}

// Returns the entries that admission added or changed, except those in which the new pod differs
// from the template. `own` holds the new pod's entries.
template <typename Map>
Map EntriesToReplay(const Map& asked, const Map& admitted, const Map& own, const auto& value_of) {
  Map entries;
  for (const auto& [key, value] : admitted) {
    if (!AgreeOn(asked, admitted, key, value_of) && AgreeOn(asked, own, key, value_of)) {
      entries[key] = value;
    }
  }
  return entries;
}

void ReplayResources(const v1::ResourceRequirements& asked,
                     const v1::ResourceRequirements& admitted, v1::Container& own) {
  const auto quantity = [](const auto& text) { return Quantity::ParseOrZero(text.value()); };
  const ResourceList requests =
      EntriesToReplay(asked.requests(), admitted.requests(), own.resources().requests(), quantity);
  const ResourceList limits =
      EntriesToReplay(asked.limits(), admitted.limits(), own.resources().limits(), quantity);
  for (const auto& [name, amount] : requests) {
    (*own.mutable_resources()->mutable_requests())[name] = amount;
  }
  for (const auto& [name, amount] : limits) {
    (*own.mutable_resources()->mutable_limits())[name] = amount;
  }
}

// Returns the fields of an injected container that bear on its pod's admission and placement.
// Mounts are dropped, since they may refer to injected volumes, which are not replayed.
v1::Container SchedulingFieldsOf(const v1::Container& container) {
  v1::Container kept;
  kept.set_name(container.name());
  kept.set_image(container.image());
  *kept.mutable_resources() = container.resources();
  *kept.mutable_ports() = container.ports();
  if (container.has_security_context()) {
    *kept.mutable_security_context() = container.security_context();
  }
  if (IsSidecar(container)) kept.set_restart_policy(container.restart_policy());
  return kept;
}

void ReplayContainers(const Repeated<v1::Container>& asked, const Repeated<v1::Container>& admitted,
                      Repeated<v1::Container>& own) {
  // An init container runs beside the sidecars that precede it, so an added one keeps its place.
  int place = 0;
  for (const v1::Container& container : admitted) {
    const v1::Container* original = ContainerNamed(asked, container.name());
    const auto same = absl::c_find_if(
        own, [&](const v1::Container& each) { return each.name() == container.name(); });
    if (same != own.end()) {
      if (original != nullptr) ReplayResources(original->resources(), container.resources(), *same);
      place = static_cast<int>(same - own.begin()) + 1;
    } else if (original == nullptr) {
      *own.Add() = SchedulingFieldsOf(container);
      // Move the new last container up to `place`.
      std::rotate(own.pointer_begin() + place, own.pointer_end() - 1, own.pointer_end());
      ++place;
    }
  }
}

// Returns the items of `admitted` that neither the template nor the new pod has. `own` holds the
// new pod's items. Two items are the same if `identity_of` returns the same for them.
template <typename T>
Repeated<T> ItemsToReplay(const Repeated<T>& asked, const Repeated<T>& admitted,
                          const Repeated<T>& own, const auto& identity_of) {
  Repeated<T> items;
  for (const T& item : admitted) {
    const auto is_same = [&](const T& each) { return identity_of(each) == identity_of(item); };
    if (absl::c_none_of(asked, is_same) && absl::c_none_of(own, is_same)) *items.Add() = item;
  }
  return items;
}

// Returns the required pod affinity terms that admission added. The api-server turns a term's label
// keys into expressions, so neither keys nor expressions are used to tell terms apart.
Repeated<v1::PodAffinityTerm> TermsToReplay(const auto& asked, const auto& admitted,
                                            const auto& own) {
  const auto identity_of = [](const v1::PodAffinityTerm& term) {
    v1::LabelSelector labels;
    *labels.mutable_match_labels() = term.label_selector().match_labels();
    return std::pair(term.topology_key(), Encode(labels));
  };
  Repeated<v1::PodAffinityTerm> terms =
      ItemsToReplay(asked.required_during_scheduling_ignored_during_execution(),
                    admitted.required_during_scheduling_ignored_during_execution(),
                    own.required_during_scheduling_ignored_during_execution(), identity_of);
  for (v1::PodAffinityTerm& term : terms) {
    term.clear_match_label_keys();
    term.clear_mismatch_label_keys();
  }
  return terms;
}

// Adds the node requirements that admission added, to a pod whose node affinity is no longer the
// template's. A node must then meet both the added requirements and the pod's own terms.
void ReplayNodeRequirements(const v1::NodeSelector& asked, v1::NodeSelector admitted,
                            v1::PodSpec& pod) {
  Repeated<v1::NodeSelectorRequirement> of_template;
  for (const v1::NodeSelectorTerm& term : asked.node_selector_terms()) {
    of_template.MergeFrom(term.match_expressions());
  }
  const auto encoded = [](const v1::NodeSelectorRequirement& each) { return Encode(each); };
  for (v1::NodeSelectorTerm& term : *admitted.mutable_node_selector_terms()) {
    *term.mutable_match_expressions() =
        ItemsToReplay(of_template, term.match_expressions(), {}, encoded);
    term.clear_match_fields();
    // A node need meet only one term, and admission added nothing to this one.
    if (term.match_expressions().empty()) return;
  }
  RequireNodes(admitted, pod);
}

void ReplayAffinity(const v1::Affinity& asked, const v1::Affinity& admitted, v1::PodSpec& pod) {
  const v1::Affinity own = pod.affinity();
  if (admitted.has_node_affinity() &&
      Encode(own.node_affinity()) == Encode(asked.node_affinity())) {
    *pod.mutable_affinity()->mutable_node_affinity() = admitted.node_affinity();
  } else {
    ReplayNodeRequirements(
        asked.node_affinity().required_during_scheduling_ignored_during_execution(),
        admitted.node_affinity().required_during_scheduling_ignored_during_execution(), pod);
  }
  for (const v1::PodAffinityTerm& term :
       TermsToReplay(asked.pod_affinity(), admitted.pod_affinity(), own.pod_affinity())) {
    v1::PodAffinity& affinity = *pod.mutable_affinity()->mutable_pod_affinity();
    *affinity.add_required_during_scheduling_ignored_during_execution() = term;
  }
  for (const v1::PodAffinityTerm& term : TermsToReplay(
           asked.pod_anti_affinity(), admitted.pod_anti_affinity(), own.pod_anti_affinity())) {
    v1::PodAntiAffinity& anti_affinity = *pod.mutable_affinity()->mutable_pod_anti_affinity();
    *anti_affinity.add_required_during_scheduling_ignored_during_execution() = term;
  }
}

void ReplaySpread(const v1::PodSpec& asked, const v1::PodSpec& admitted, v1::PodSpec& pod) {
  const auto identity_of = [](const v1::TopologySpreadConstraint& constraint) {
    return std::pair(constraint.topology_key(), constraint.when_unsatisfiable());
  };
  for (v1::TopologySpreadConstraint& constraint :
       ItemsToReplay(asked.topology_spread_constraints(), admitted.topology_spread_constraints(),
                     pod.topology_spread_constraints(), identity_of)) {
    constraint.clear_match_label_keys();
    *pod.add_topology_spread_constraints() = std::move(constraint);
  }
}

// Replays what a RuntimeClass gives a pod, although a webhook may give the same: the class,
// overhead, node selector and tolerations.
void ReplayRuntime(const v1::PodSpec& asked, const v1::PodSpec& admitted, v1::PodSpec& pod) {
  if (admitted.has_runtime_class_name()) pod.set_runtime_class_name(admitted.runtime_class_name());
  pod.mutable_overhead()->insert(admitted.overhead().begin(), admitted.overhead().end());
  const auto itself = [](const std::string& value) { return value; };
  for (const auto& [key, value] : EntriesToReplay(asked.node_selector(), admitted.node_selector(),
                                                  pod.node_selector(), itself)) {
    (*pod.mutable_node_selector())[key] = value;
  }
  const auto encoded = [](const v1::Toleration& toleration) { return Encode(toleration); };
  pod.mutable_tolerations()->MergeFrom(
      ItemsToReplay(asked.tolerations(), admitted.tolerations(), pod.tolerations(), encoded));
}

}  // namespace

ObservedMutation MutationOf(const v1::PodTemplateSpec& pod_template, const v1::Pod& pod,
                            bool exact) {
  v1::Pod asked;
  *asked.mutable_spec() = pod_template.spec();
  DefaultPod(asked);
  ObservedMutation mutation{
      .asked = asked.spec(),
      .admitted = pod.spec(),
      .has_limit_range_defaults = pod.metadata().annotations().contains(kLimitRangerAnnotation)};

  const bool of_daemon =
      absl::c_any_of(pod.metadata().owner_references(),
                     [](const v1::OwnerReference& owner) { return owner.kind() == "DaemonSet"; });
  // A DaemonSet pins each pod to its node with an affinity.
  if (of_daemon) mutation.admitted.mutable_affinity()->clear_node_affinity();
  mutation.admitted.clear_tolerations();
  for (const v1::Toleration& toleration : pod.spec().tolerations()) {
    if (IsBuiltInToleration(toleration, of_daemon)) continue;
    *mutation.admitted.add_tolerations() = toleration;
  }
  if (!exact || MayHaveBeenResized(pod)) ForEachAskedContainer(mutation, RestoreAskedAmounts);
  if (!exact) KeepOnlyRestrictions(mutation);
  return mutation;
}

void ReplayMutation(const ObservedMutation& mutation, v1::PodSpec& pod) {
  const v1::PodSpec& asked = mutation.asked;
  const v1::PodSpec& admitted = mutation.admitted;
  ReplayContainers(asked.containers(), admitted.containers(), *pod.mutable_containers());
  ReplayContainers(asked.init_containers(), admitted.init_containers(),
                   *pod.mutable_init_containers());
  if (admitted.has_resources() && !asked.has_resources() && !pod.has_resources()) {
    *pod.mutable_resources() = admitted.resources();
  }
  ReplayAffinity(asked.affinity(), admitted.affinity(), pod);
  ReplaySpread(asked, admitted, pod);
  const bool keeps_class = pod.runtime_class_name() == asked.runtime_class_name();
  if (keeps_class || !admitted.has_runtime_class_name()) ReplayRuntime(asked, admitted, pod);
  if (pod.scheduler_name() == asked.scheduler_name()) {
    pod.set_scheduler_name(admitted.scheduler_name());
  }
  if (asked.priority_class_name().empty() && pod.priority_class_name().empty()) {
    pod.set_priority_class_name(admitted.priority_class_name());
  }
}

bool ShowsWebhook(ObservedMutation mutation) {
  if (mutation.has_limit_range_defaults) {
    ForEachAskedContainer(mutation, [](const v1::Container& asked, v1::Container& admitted) {
      *admitted.mutable_resources() = asked.resources();
    });
  }
  if (mutation.asked.has_runtime_class_name()) {
    mutation.admitted.clear_overhead();
    mutation.admitted.clear_node_selector();
    mutation.admitted.clear_tolerations();
  }
  mutation.admitted.clear_priority_class_name();  // A class may be the default for all pods.
  v1::PodSpec followed = mutation.asked;
  ReplayMutation(mutation, followed);
  return Encode(followed) != Encode(mutation.asked);
}

}  // namespace pinnace::inspect
