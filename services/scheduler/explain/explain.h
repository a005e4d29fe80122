#pragma once

#include <optional>
#include <vector>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/profile.h"

namespace pinnace::scheduler {

// All that can be said of where a pod may go, by the very rules that place it. The pod need not be
// in the index, which is left as it was. One that names none of the profiles is judged by the
// first.
//
// `past` is what PlacementLog has of it.
v1::ExplainResponse Explain(ClusterIndex& index, const std::vector<Profile>& profiles,
                            const Object& pod, const std::optional<v1::Placement>& past);

}  // namespace pinnace::scheduler
