#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "libs/views/resources.h"
#include "pinnace/v1/pod.pb.h"

// What a pod may be told about itself, in variables and files.
namespace pinnace::kubelet_agent {

// Returns the value of a fieldRef.
absl::StatusOr<std::string> DownwardField(const v1::Pod& pod,
                                          const v1::ObjectFieldSelector& selector);

// Returns the value of a resourceFieldRef: a request or a limit, in units of the divisor and
// rounded up. It is that of the container which the selector names, or else of `own_container`.
// Where there is no limit, the node's allocatable amount stands in.
absl::StatusOr<std::string> DownwardResource(const v1::PodSpec& spec,
                                             const v1::ResourceFieldSelector& selector,
                                             const std::string& own_container,
                                             const Amounts& allocatable);

// Returns the container's limit, or else the whole pod's, or else 0.
int64_t LimitOf(const v1::PodSpec& spec, const v1::Container& container,
                const std::string& resource);

}  // namespace pinnace::kubelet_agent
