#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/views/taints.h"
#include "pinnace/v1/pod.pb.h"

// Parts of a pod's spec, read without parsing the rest of the pod.
namespace pinnace {

absl::string_view HostnameOf(const Object& pod);
absl::string_view SubdomainOf(const Object& pod);
absl::string_view PriorityClassNameOf(const Object& pod);
Tolerations TolerationsOf(const Object& pod);
v1::Affinity AffinityOfPod(const Object& pod);

// Whether the pod has a sidecar called `name`. A sidecar is an init container that keeps running
// beside the pod's containers.
bool HasSidecarNamed(const Object& pod, absl::string_view name);
// Returns the number of the container port with the given name and protocol, or 0 if the pod has
// none. Containers are searched before sidecars. Other init containers have ended, and do not
// count.
int NamedPortOf(const Object& pod, absl::string_view name, absl::string_view protocol);

// Keys for caches, each made from a part of the spec. Two pods have the same key if that part is
// the same in both.
std::string SpecKeyIgnoringNode(const Object& pod);  // All of the spec but nodeName.
std::string TolerationsKey(const Object& pod);
std::string NodeAffinityKey(const Object& pod);  // nodeSelector and affinity.nodeAffinity.

}  // namespace pinnace
