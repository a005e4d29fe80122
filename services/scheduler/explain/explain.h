#pragma once

#include <optional>
#include <vector>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/profile.h"

namespace pinnace::scheduler {

// Explains where a pod may go, by running the same rules that place it. The pod need not be
// in the index, which is left as it was. A pod that names none of the profiles is judged by the
// first.
//
// `past` is what the PlacementLog remembers of the pod's placement.
v1::ExplainResponse Explain(ClusterIndex& index, const std::vector<Profile>& profiles,
                            const Object& pod, const std::optional<v1::Placement>& past);

}  // namespace pinnace::scheduler
