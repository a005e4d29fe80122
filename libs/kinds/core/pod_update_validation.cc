#include <algorithm>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/container/btree_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/kinds/core/pod_validation.h"
#include "libs/object/encode.h"
#include "libs/object/equality.h"
#include "libs/object/wire.h"

namespace pinnace {
namespace {

void ValidateDeadlineUpdate(const v1::PodSpec& spec, const v1::PodSpec& old, const FieldPath& path,
                            FieldErrors& errors) {
  if (!old.has_active_deadline_seconds()) return;
  if (!spec.has_active_deadline_seconds() ||
      spec.active_deadline_seconds() > old.active_deadline_seconds()) {
    errors.Invalid(path, absl::StrCat("it is ", old.active_deadline_seconds(),
                                      ", and can be shortened but not extended or removed"));
  }
}

void ValidateTolerationsKept(const v1::PodSpec& spec, const v1::PodSpec& old, const FieldPath& path,
                             FieldErrors& errors) {
  const auto identity = [](v1::Toleration toleration) {
    toleration.clear_toleration_seconds();
    return Encode(toleration);
  };
  absl::flat_hash_set<std::string> kept;
  for (const v1::Toleration& toleration : spec.tolerations()) kept.insert(identity(toleration));
  const auto is_kept = [&](const v1::Toleration& toleration) {
    return kept.contains(identity(toleration));
  };
  if (absl::c_all_of(old.tolerations(), is_kept)) return;
  errors.Forbidden(
      path, "tolerations can be added, but of an existing one only tolerationSeconds can change");
}

void ValidateNoNewGates(const v1::PodSpec& spec, const v1::PodSpec& old, const FieldPath& path,
                        FieldErrors& errors) {
  NameSet before;
  for (const v1::PodSchedulingGate& gate : old.scheduling_gates()) before.insert(gate.name());
  for (int i = 0; i < spec.scheduling_gates_size(); ++i) {
    if (before.contains(spec.scheduling_gates(i).name())) continue;
    errors.Forbidden(path.Index(i).Child("name"), "gates can only be removed once the pod exists");
  }
}

// Whether the requirements `now` begin with the requirements `before`.
bool Extends(const Repeated<v1::NodeSelectorRequirement>& now,
             const Repeated<v1::NodeSelectorRequirement>& before) {
  return now.size() >= before.size() &&
         std::equal(before.begin(), before.end(), now.begin(), SemanticallyEqual);
}

// Validates that an update only narrows the nodes that a gated pod may run on.
void ValidateOnlyNarrowed(const v1::PodSpec& spec, const v1::PodSpec& old, const FieldPath& path,
                          FieldErrors& errors) {
  const auto is_kept = [&](const auto& label) {
    const auto found = spec.node_selector().find(label.first);
    return found != spec.node_selector().end() && found->second == label.second;
  };
  if (!absl::c_all_of(old.node_selector(), is_kept)) {
    errors.Invalid(path.Child("nodeSelector"), "labels can be added, but not changed or removed");
  }

  const auto terms_of = [](const v1::PodSpec& pod) -> const Repeated<v1::NodeSelectorTerm>& {
    return pod.affinity()
        .node_affinity()
        .required_during_scheduling_ignored_during_execution()
        .node_selector_terms();
  };
  const auto& terms = terms_of(spec);
  const auto& before = terms_of(old);
  const FieldPath list_path = path.Child(
      "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
  if (!before.empty() && terms.size() != before.size()) {
    errors.Invalid(list_path,
                   "terms cannot be added or removed; add requirements to the existing ones");
    return;
  }
  for (int i = 0; i < before.size(); ++i) {
    // An empty term matches no node, so adding a requirement to it would widen it.
    const bool fills_empty_term = before[i].ByteSizeLong() == 0 && terms[i].ByteSizeLong() != 0;
    const bool only_appends =
        Extends(terms[i].match_expressions(), before[i].match_expressions()) &&
        Extends(terms[i].match_fields(), before[i].match_fields());
    if (fills_empty_term || !only_appends) {
      errors.Invalid(list_path.Index(i), "requirements can only be added at the end of a term");
    }
  }
}

// Returns `spec` without the fields that an update may change.
v1::PodSpec ImmutablePart(v1::PodSpec spec, bool gated) {
  for (v1::Container& container : *spec.mutable_containers()) container.clear_image();
  for (v1::Container& container : *spec.mutable_init_containers()) container.clear_image();
  spec.clear_active_deadline_seconds();
  spec.clear_tolerations();
  spec.clear_scheduling_gates();
  if (gated) {
    spec.clear_node_selector();
    spec.mutable_affinity()->clear_node_affinity();
  }
  return spec;
}

// Returns the JSON names of the fields in which two specs differ, in the order of their numbers.
std::vector<std::string> ChangedFields(const v1::PodSpec& spec, const v1::PodSpec& old) {
  struct FieldBytes {
    std::string now;
    std::string before;
  };
  absl::btree_map<int, FieldBytes> fields;
  const std::string now = Encode(spec);
  const std::string before = Encode(old);
  wire::Field field;
  for (wire::Reader reader(now); reader.Next(field);) {
    absl::StrAppend(&fields[field.number].now, field.whole);
  }
  for (wire::Reader reader(before); reader.Next(field);) {
    absl::StrAppend(&fields[field.number].before, field.whole);
  }
  std::vector<std::string> names;
  for (const auto& [number, bytes] : fields) {
    const auto* known = v1::PodSpec::descriptor()->FindFieldByNumber(number);
    if (known != nullptr && bytes.now != bytes.before) names.push_back(known->json_name());
  }
  return names;
}

}  // namespace

void ValidatePodUpdate(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors) {
  const v1::PodSpec& spec = pod.spec();
  if (SemanticallyEqual(spec, old.spec())) return;

  const FieldPath path("spec");
  const bool same_containers = spec.containers_size() == old.spec().containers_size();
  if (!same_containers || spec.init_containers_size() != old.spec().init_containers_size()) {
    errors.Forbidden(path.Child(same_containers ? "initContainers" : "containers"),
                     "pod updates may not add or remove containers; create the pod again");
    return;
  }
  ValidateDeadlineUpdate(spec, old.spec(), path.Child("activeDeadlineSeconds"), errors);
  ValidateTolerationsKept(spec, old.spec(), path.Child("tolerations"), errors);
  ValidateNoNewGates(spec, old.spec(), path.Child("schedulingGates"), errors);
  const bool gated = !old.spec().scheduling_gates().empty();
  if (gated) ValidateOnlyNarrowed(spec, old.spec(), path, errors);

  const auto changed = ChangedFields(ImmutablePart(spec, gated), ImmutablePart(old.spec(), gated));
  if (changed.empty()) return;
  errors.Forbidden(
      path, absl::StrCat("pod updates may not change fields other than images, "
                         "activeDeadlineSeconds, tolerations and schedulingGates; to change ",
                         absl::StrJoin(changed, ", "), ", delete the pod and create it again"));
}

}  // namespace pinnace
