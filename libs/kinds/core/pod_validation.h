#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/checks/checks.h"
#include "libs/object/labels.h"
#include "pinnace/v1/pod.pb.h"

// Validation of pods and pod templates, after their defaults. Paths and types of errors are those
// of Kubernetes, even where a path names no real field, since programs match on them.
namespace pinnace {

// The whole of a pod but its status.
void ValidatePod(const v1::Pod& pod, FieldErrors& errors);
void ValidatePodTemplate(const v1::PodTemplateSpec& pod_template, const FieldPath& path,
                         FieldErrors& errors);

// A pod's spec is fixed, except that images may change, a deadline may be set or shortened,
// tolerations may be added, and gates may be removed. While a pod has gates, its nodeSelector and
// required node affinity may be narrowed.
void ValidatePodUpdate(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors);
void ValidatePodStatus(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors);

// The rest are the topics of a spec, one file each. Where one takes the whole spec, `path` leads to
// the spec.

// The valid volumes, by name.
using VolumeTable = absl::flat_hash_map<absl::string_view, const v1::VolumeSource*>;

// What a container may refer to.
struct PodSpecContext {
  const v1::PodSpec& spec;
  VolumeTable volumes;
  NameSet claims;
};

// container_validation.cc
void ValidateContainers(const PodSpecContext& pod, const FieldPath& path, FieldErrors& errors);

// env_validation.cc
enum class ShownIn { kVariable, kFile };
void ValidateEnvironment(const v1::Container& container, const FieldPath& path,
                         FieldErrors& errors);
void ValidateFieldReference(const v1::ObjectFieldSelector& reference, ShownIn place,
                            const FieldPath& path, FieldErrors& errors);
void ValidateResourceReference(const v1::ResourceFieldSelector& reference, ShownIn place,
                               const FieldPath& path, FieldErrors& errors);

// probe_validation.cc
void ValidateProbesAndHooks(const v1::Container& container, int64_t grace_seconds,
                            const FieldPath& path, FieldErrors& errors);

// volume_validation.cc
VolumeTable ValidateVolumes(const Repeated<v1::Volume>& volumes, const FieldPath& path,
                            FieldErrors& errors);

// volume_driver_validation.cc. Checks the source in that field of `source`, if it is storage from
// outside the cluster. `path` leads to the volume.
void ValidateVolumeDriver(const v1::VolumeSource& source, int field_number, const FieldPath& path,
                          FieldErrors& errors);

// security_validation.cc
void ValidatePodSecurity(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors);
void ValidateContainerSecurity(const v1::SecurityContext& context, const v1::PodSpec& spec,
                               const FieldPath& path, FieldErrors& errors);

// placement_validation.cc
void ValidatePlacement(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors);

// Calls visit(container, its path) for the init containers and then the others.
template <typename Visit>
void VisitContainers(const v1::PodSpec& spec, const FieldPath& path, Visit visit) {
  for (int i = 0; i < spec.init_containers_size(); ++i) {
    visit(spec.init_containers(i), path.Child("initContainers").Index(i));
  }
  for (int i = 0; i < spec.containers_size(); ++i) {
    visit(spec.containers(i), path.Child("containers").Index(i));
  }
}

}  // namespace pinnace
