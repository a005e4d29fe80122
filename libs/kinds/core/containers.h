#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/pod.pb.h"

// What the rules of a pod need in order to deal with each of its containers.
namespace pinnace {

// The deprecated annotations that set a container's AppArmor or seccomp profile, and predate the
// fields of its security context. The container's name follows each prefix.
inline constexpr char kAppArmorAnnotationPrefix[] =
    "container.apparmor.security.beta.kubernetes.io/";
inline constexpr char kSeccompAnnotationPrefix[] =
    "container.seccomp.security.alpha.kubernetes.io/";

// Calls visit(container) for the init containers and then the others.
template <typename Visit>
void ForEachContainer(v1::PodSpec& spec, Visit visit) {
  for (v1::Container& container : *spec.mutable_init_containers()) visit(container);
  for (v1::Container& container : *spec.mutable_containers()) visit(container);
}

// Calls visit(container, the container's path) for the init containers and then the others. `path`
// leads to the spec.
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
