#pragma once

#include <optional>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/explain/workload.h"

// What is wrong with the pods that a workload would make, for when it has none to look at.
namespace pinnace::inspect {

// Whether the workload wants pods and has none, and `explanation` does not yet say why.
bool NeedsTemplateCheck(const Object& workload, const Dump& cluster,
                        const WorkloadExplanation& explanation);

// A pod as the workload's controller would make it, before admission.
v1::Pod PodOfTemplate(const Object& workload);

// Why the node that the template names, if it names one, refuses or removes each of its pods.
std::optional<Cause> CauseInPinnedNode(const v1::PodSpec& spec, const Dump& cluster);

// Why no pod of the template could stay on a node, given the scheduler's verdict on one.
std::optional<Cause> CauseInTemplateVerdict(const v1::PodSpec& spec,
                                            const v1::ExplainResponse& verdict,
                                            const Dump& cluster);

}  // namespace pinnace::inspect
