#pragma once

#include <optional>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/explain/workload.h"

// Finds what is wrong with the pods that a workload would make, for when it has no pod to look at.
namespace pinnace::inspect {

// Whether the workload wants pods and has none, and `explanation` does not yet say why.
bool NeedsTemplateCheck(const Object& workload, const Dump& cluster,
                        const WorkloadExplanation& explanation);

// Returns a pod as the workload's controller would make it, before admission.
v1::Pod PodOfTemplate(const Object& workload);

// Returns why the node in the template's nodeName refuses or removes each of its pods, if it does.
std::optional<Cause> CauseInPinnedNode(const v1::PodSpec& spec, const Dump& cluster);

// Returns why no pod of the template could stay on a node, given the scheduler's verdict on one
// such pod.
std::optional<Cause> CauseInTemplateVerdict(const v1::PodSpec& spec,
                                            const v1::ExplainResponse& verdict,
                                            const Dump& cluster);

}  // namespace pinnace::inspect
