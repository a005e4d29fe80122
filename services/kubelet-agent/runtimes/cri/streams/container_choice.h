#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/pod.pb.h"

// Which container a call is about. Errors are bad requests, worded as in Kubernetes.
namespace pinnace::kubelet_agent {

// Returns the container or init container called `name`, which may be empty if the pod has one
// container.
absl::StatusOr<const v1::Container*> ChooseContainer(const v1::Pod& pod, absl::string_view name);

// Returns the runtime's id for the run whose log is wanted. For a container that waits to be
// restarted this is its last run, with or without `previous`.
absl::StatusOr<std::string> ChooseLoggedRun(const v1::Pod& pod, absl::string_view name,
                                            bool previous);

}  // namespace pinnace::kubelet_agent
