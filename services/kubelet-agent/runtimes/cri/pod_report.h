#pragma once

#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/cri/pod_assessment.h"

namespace pinnace::kubelet_agent {

// What to tell the cluster of a pod. It has ended once it is winding down, nothing of it is alive,
// and its sandboxes have given back their addresses.
PodState ReportPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                   const PodAssessment& assessment);

// "web_default(UID)", as the kubelet names a pod in messages.
std::string PodDescription(const v1::Pod& pod);

}  // namespace pinnace::kubelet_agent
