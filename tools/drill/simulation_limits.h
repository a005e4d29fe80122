#pragma once

#include <optional>
#include <string>

#include "tools/drill/expectation.h"

// What simulated nodes cannot tell, since they run no command and no probe.
namespace pinnace::drill {

// Whether the pod, or each pod of the workload, is meant to finish, and no annotation says when or
// how. On a simulated node, such a pod succeeds at once.
bool EndsUnscripted(const Object& pod_or_workload);

// Whether a container of the pod could exit with no fault to cause it.
bool MayExit(const Object& pod, const ClusterState& state);

// Whether the pods of the workload have a probe that holds back their readiness on a real node.
bool HasReadinessProbe(const Object& workload);

// Returns why this cluster cannot judge the expectation and what to do about that, or nothing if it
// can.
std::optional<std::string> WhyUnjudgeable(const Expectation& expectation,
                                          const ClusterState& state);

}  // namespace pinnace::drill
