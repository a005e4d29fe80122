#pragma once

#include <optional>
#include <set>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

// Pinnace has no Pod Security admission. These functions tell whether the Pod Security admission of
// another cluster may refuse a pod.
namespace pinnace::inspect {

// Returns the fields by which a pod falls short of a level of the Pod Security Standards, as of
// Kubernetes 1.34. An unknown level counts as "restricted", as in Kubernetes.
std::set<std::string> FieldsAgainstLevel(absl::string_view level, const v1::ObjectMeta& metadata,
                                         const v1::PodSpec& spec);

// What a dump shows of how Pod Security treated the last pod of a workload. Each part may be null.
struct PodSecurityExample {
  ObjectPtr ns;                        // The Namespace, as it is in the dump.
  ObjectPtr pod;                       // The workload's last pod.
  const v1::PodSpec* asked = nullptr;  // The template that the pod was surely made from.
};

// Returns a sentence if the pod breaks the level that `ns` enforces, unless the example shows that
// the pod would be let through all the same.
std::optional<std::string> WhyPodSecurityMayRefuse(const Object& ns, const v1::Pod& pod,
                                                   const PodSecurityExample& example);

}  // namespace pinnace::inspect
