#pragma once

#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/cri/pod_assessment.h"

namespace pinnace::kubelet_agent {

// Returns the pod's state, from which its status is made. A pod has ended once it is `ending`, none
// of its containers is alive, and its sandboxes have given back their addresses.
PodState ReportPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                   const PodAssessment& assessment);

// Returns "NAME_NAMESPACE(UID)", as the kubelet names a pod in messages.
std::string PodDescription(const v1::Pod& pod);

}  // namespace pinnace::kubelet_agent
