#pragma once

#include <map>
#include <optional>
#include <string>

#include "tools/inspect/explain/workload_name.h"
#include "tools/inspect/workload_index.h"
#include "tools/plan/absent_owners.h"

namespace pinnace::plan {

// How a change harms one workload.
struct Harm {
  inspect::WorkloadName workload;
  int ready_before = 0;   // The most ready pods that it had before any drain or loss.
  int ready_at_loss = 0;  // Its ready pods at the moment of the loss, or else `ready_before`.
  int ready_after = 0;
  int wanted = 0;
  std::string reason;
};

struct PodCounts {
  int ready = 0;
  int wanted = 0;
};

// Returns the counts of the workloads whose pods can move. That leaves out DaemonSets, whose pods
// go with their nodes, and bare pods, which nothing replaces. An absent workload wants the pods
// that it had in the dump, and a running Job wants its parallelism.
std::map<inspect::WorkloadName, PodCounts> PodCountsIn(const inspect::WorkloadIndex& index,
                                                       const AbsentOwners& absent);

// Returns how the workload is harmed, given its counts, or "" if it is not. `obstacle` says why one
// of its pods is pending or stuck, and is empty if none is.
std::string WhyHarmed(const Harm& counts, const std::string& obstacle);

// Returns why the Job has failed or is bound to fail, if this change to it is the first to say so.
std::optional<std::string> WhyJobFails(const Object& before, const Object& after);

}  // namespace pinnace::plan
