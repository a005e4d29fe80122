#include "libs/kinds/core/pod_preparation.h"

#include <algorithm>
#include <optional>
#include <string>

#include <absl/strings/strip.h>

#include "libs/checks/checks.h"
#include "libs/kinds/core/containers.h"
#include "libs/object/equality.h"
#include "libs/object/labels.h"
#include "libs/views/resources.h"

namespace pinnace {
namespace {

template <typename T, typename Predicate>
void EraseIf(Repeated<T>& list, Predicate unwanted) {
  list.erase(std::remove_if(list.begin(), list.end(), unwanted), list.end());
}

// Removes a pod's image volumes, and the mounts of those volumes.
void DropImageVolumes(v1::PodSpec& spec) {
  NameSet names;
  for (const v1::Volume& volume : spec.volumes()) {
    if (volume.volume_source().has_image()) names.insert(volume.name());
  }
  if (names.empty()) return;
  ForEachContainer(spec, [&](v1::Container& container) {
    EraseIf(*container.mutable_volume_mounts(),
            [&](const v1::VolumeMount& mount) { return names.contains(mount.name()); });
  });
  EraseIf(*spec.mutable_volumes(),
          [](const v1::Volume& volume) { return volume.volume_source().has_image(); });
}

std::optional<v1::AppArmorProfile> ParseAppArmorAnnotation(absl::string_view text) {
  v1::AppArmorProfile profile;
  if (text == "runtime/default") {
    profile.set_type("RuntimeDefault");
  } else if (text == "unconfined") {
    profile.set_type("Unconfined");
  } else if (absl::ConsumePrefix(&text, "localhost/") && !text.empty()) {
    profile.set_type("Localhost");
    profile.set_localhost_profile(std::string(text));
  } else {
    return std::nullopt;
  }
  return profile;
}

// Adds a requirement to `selector` for each of `keys` that is among the pod's labels, with the
// label's value.
void AddLabelRequirements(const Repeated<std::string>& keys, const char* op,
                          const StringMap& labels, v1::LabelSelector& selector) {
  for (const std::string& key : keys) {
    const auto label = labels.find(key);
    if (label == labels.end()) continue;
    v1::LabelSelectorRequirement& requirement = *selector.add_match_expressions();
    requirement.set_key(key);
    requirement.set_operator_(op);
    requirement.add_values(label->second);
  }
}

template <typename Affinity>
void MergeIntoTerms(const StringMap& labels, Affinity& affinity) {
  const auto merge = [&](v1::PodAffinityTerm& term) {
    if (!term.has_label_selector()) return;
    AddLabelRequirements(term.match_label_keys(), "In", labels, *term.mutable_label_selector());
    AddLabelRequirements(term.mismatch_label_keys(), "NotIn", labels,
                         *term.mutable_label_selector());
  };
  for (auto& term : *affinity.mutable_required_during_scheduling_ignored_during_execution()) {
    merge(term);
  }
  for (auto& weighted : *affinity.mutable_preferred_during_scheduling_ignored_during_execution()) {
    if (weighted.has_pod_affinity_term()) merge(*weighted.mutable_pod_affinity_term());
  }
}

}  // namespace

void DropDisabledFields(v1::PodSpec& spec) {
  spec.clear_hostname_override();
  DropImageVolumes(spec);
  for (v1::Container& container : *spec.mutable_containers()) container.clear_restart_policy();
  for (v1::Container& container : *spec.mutable_init_containers()) {
    if (!IsSidecar(container)) container.clear_restart_policy();
  }
  ForEachContainer(spec, [](v1::Container& container) {
    container.clear_restart_policy_rules();
    if (container.lifecycle().has_stop_signal()) {
      container.mutable_lifecycle()->clear_stop_signal();
      if (container.lifecycle().ByteSizeLong() == 0) container.clear_lifecycle();
    }
    for (v1::EnvVar& variable : *container.mutable_env()) {
      if (variable.has_value_from()) variable.mutable_value_from()->clear_file_key_ref();
    }
  });
  for (v1::Volume& volume : *spec.mutable_volumes()) {
    v1::VolumeSource& source = *volume.mutable_volume_source();
    if (!source.has_projected()) continue;
    for (v1::VolumeProjection& projection : *source.mutable_projected()->mutable_sources()) {
      projection.clear_cluster_trust_bundle();
      projection.clear_pod_certificate();
    }
  }
}

void CopyAppArmorAnnotationsToFields(v1::Pod& pod) {
  const StringMap& annotations = pod.metadata().annotations();
  if (annotations.empty() || pod.spec().os().name() == "windows") return;
  ForEachContainer(*pod.mutable_spec(), [&](v1::Container& container) {
    const auto annotation = annotations.find(kAppArmorAnnotationPrefix + container.name());
    if (annotation == annotations.end() || container.security_context().has_app_armor_profile()) {
      return;
    }
    const std::optional<v1::AppArmorProfile> profile = ParseAppArmorAnnotation(annotation->second);
    if (!profile ||
        SemanticallyEqual(*profile, pod.spec().security_context().app_armor_profile())) {
      return;
    }
    *container.mutable_security_context()->mutable_app_armor_profile() = *profile;
  });
}

void MergeLabelKeys(v1::Pod& pod) {
  const StringMap& labels = pod.metadata().labels();
  v1::PodSpec& spec = *pod.mutable_spec();
  if (spec.affinity().has_pod_affinity()) {
    MergeIntoTerms(labels, *spec.mutable_affinity()->mutable_pod_affinity());
  }
  if (spec.affinity().has_pod_anti_affinity()) {
    MergeIntoTerms(labels, *spec.mutable_affinity()->mutable_pod_anti_affinity());
  }
  for (v1::TopologySpreadConstraint& constraint : *spec.mutable_topology_spread_constraints()) {
    if (!constraint.has_label_selector()) continue;
    AddLabelRequirements(constraint.match_label_keys(), "In", labels,
                         *constraint.mutable_label_selector());
  }
}

}  // namespace pinnace
