#pragma once

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtime.h"

namespace pinnace::kubelet_agent {

// Returns the status that a pod should have, given what its runtime reports, like the kubelet's
// generateAPIPodStatus. It builds on the stored status, so what others wrote there stays, and an
// unchanged pod gets an equal status.
v1::PodStatus PodStatusFor(const v1::Pod& pod, PodState state, absl::string_view host_ip,
                           absl::Time now);

}  // namespace pinnace::kubelet_agent
