#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/checks/checks.h"
#include "libs/object/labels.h"
#include "pinnace/v1/pod.pb.h"

// Validation of pods and pod templates, after their defaults. Paths and types of errors are those
// of Kubernetes, even where a path names no real field, since programs match on them.
namespace pinnace {

// Validates all of a pod but its status.
void ValidatePod(const v1::Pod& pod, FieldErrors& errors);
void ValidatePodTemplate(const v1::PodTemplateSpec& pod_template, const FieldPath& path,
                         FieldErrors& errors);

// Validates a change to a pod's spec. The spec is immutable, except that images may change, a
// deadline may be set or shortened, tolerations may be added, and gates may be removed. While a pod
// has gates, its nodeSelector and required node affinity may be narrowed.
void ValidatePodUpdate(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors);
void ValidatePodStatus(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors);

// The functions below validate one topic of a spec each, and are listed under the file that defines
// them. For a function that takes the whole spec, `path` leads to the spec.

// A pod's valid volumes, by name.
using VolumeTable = absl::flat_hash_map<absl::string_view, const v1::VolumeSource*>;

// The parts of a pod that its containers may refer to.
struct PodSpecContext {
  const v1::PodSpec& spec;
  VolumeTable volumes;
  NameSet claims;  // The names in spec.resourceClaims.
};

// container_validation.cc
void ValidateContainers(const PodSpecContext& pod, const FieldPath& path, FieldErrors& errors);

// env_validation.cc
// Where the downward API shows a value: in an environment variable, or in a volume's file.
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

// volume_driver_validation.cc. Validates the field of `source` that has the given number, if it is
// storage from outside the cluster. `path` leads to the volume.
void ValidateVolumeDriver(const v1::VolumeSource& source, int field_number, const FieldPath& path,
                          FieldErrors& errors);

// security_validation.cc
void ValidatePodSecurity(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors);
void ValidateContainerSecurity(const v1::SecurityContext& context, const v1::PodSpec& spec,
                               const FieldPath& path, FieldErrors& errors);

// placement_validation.cc
void ValidatePlacement(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
