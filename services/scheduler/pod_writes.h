#pragma once

#include <optional>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/client/write.h"
#include "services/scheduler/index/cluster_index.h"

// What the scheduler writes in pods' statuses.
namespace pinnace::scheduler {

// Returns the write that says why the pod waits and which node is nominated for it, or nothing if
// its status says that already.
std::optional<Write> ToMarkUnschedulable(const IndexedPod& pod, absl::string_view message,
                                         absl::Time now);

// Returns the write that gives a victim its DisruptionTarget condition, even if the victim has
// changed since it was read.
Write ToMarkPreempted(const Object& victim, absl::string_view scheduler_name, absl::Time now);

}  // namespace pinnace::scheduler
