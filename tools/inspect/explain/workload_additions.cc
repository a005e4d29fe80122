#include "tools/inspect/explain/workload_additions.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>

namespace pinnace::inspect {
namespace {

bool HasItemNamed(const auto& items, const std::string& name) {
  return absl::c_any_of(items, [&](const auto& item) { return item.name() == name; });
}

// Whether any node can make such a volume, and any level of Pod Security allows it.
bool IsAllowedAnywhere(const v1::VolumeSource& source) {
  return source.has_projected() || source.has_empty_dir() || source.has_config_map() ||
         source.has_secret() || source.has_downward_api();
}

}  // namespace

void WorkloadAdditions::KeepLabelsOf(const Object& sibling) {
  std::erase_if(labels, [&](const auto& label) {
    return sibling.labels().Find(label.first) != absl::string_view(label.second);
  });
}

void WorkloadAdditions::AddTo(v1::Pod& pod) const {
  for (const auto& [key, value] : labels) {
    pod.mutable_metadata()->mutable_labels()->insert({key, value});
  }
  v1::PodSpec& spec = *pod.mutable_spec();
  for (const v1::Volume& volume : volumes) {
    if (!HasItemNamed(spec.volumes(), volume.name())) *spec.add_volumes() = volume;
  }
  for (const v1::PodResourceClaim& claim : resource_claims) {
    if (!HasItemNamed(spec.resource_claims(), claim.name())) *spec.add_resource_claims() = claim;
  }
}

WorkloadAdditions AdditionsIn(const v1::PodTemplateSpec& pod_template, const v1::Pod& pod,
                              bool exact) {
  WorkloadAdditions additions;
  for (const auto& [key, value] : pod.metadata().labels()) {
    const bool is_from_its_node = absl::StartsWith(key, "topology.kubernetes.io/");
    if (!exact || is_from_its_node || pod_template.metadata().labels().contains(key)) continue;
    additions.labels[key] = value;
  }
  const v1::PodSpec& asked = pod_template.spec();
  for (const v1::Volume& volume : pod.spec().volumes()) {
    if (IsAllowedAnywhere(volume.volume_source())) continue;
    if (!HasItemNamed(asked.volumes(), volume.name())) additions.volumes.push_back(volume);
  }
  for (const v1::PodResourceClaim& claim : pod.spec().resource_claims()) {
    if (HasItemNamed(asked.resource_claims(), claim.name())) continue;
    additions.resource_claims.push_back(claim);
  }
  return additions;
}

}  // namespace pinnace::inspect
