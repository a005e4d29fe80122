#pragma once

#include <string>
#include <vector>

#include "libs/object/field_errors.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {

// Warns of what is valid in a pod or template but is deprecated or probably not meant, wherever
// Kubernetes does. `metadata_path` and `spec_path` lead to the two parts. Adds at most 100
// warnings.
void WarnOfPod(const v1::ObjectMeta& metadata, const v1::PodSpec& spec,
               const FieldPath& metadata_path, const FieldPath& spec_path,
               std::vector<std::string>& warnings);

// Warns of a size that is not a whole number of bytes. `path` leads to the spec.
void WarnOfClaimSpec(const v1::PersistentVolumeClaimSpec& spec, const FieldPath& path,
                     std::vector<std::string>& warnings);

inline void WarnOfPodTemplate(const v1::PodTemplateSpec& pod_template, const FieldPath& path,
                              std::vector<std::string>& warnings) {
  WarnOfPod(pod_template.metadata(), pod_template.spec(), path.Child("metadata"),
            path.Child("spec"), warnings);
}

}  // namespace pinnace
