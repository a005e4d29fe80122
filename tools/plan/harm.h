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

// Of the workloads that can move: a DaemonSet's pods go with their nodes, and nothing replaces a
// bare pod. An absent workload wants the pods that it had in the dump, and a Job that is at work
// wants its parallelism.
std::map<inspect::WorkloadName, PodCounts> PodCountsIn(const inspect::WorkloadIndex& index,
                                                       const AbsentOwners& absent);

// How the workload is harmed, given its counts, or empty if it is not. `obstacle` is what holds one
// of its pods, if anything does.
std::string WhyHarmed(const Harm& counts, const std::string& obstacle);

// Why the Job has failed or is bound to, if this change to it is the one that says so.
std::optional<std::string> WhyJobFails(const Object& before, const Object& after);

}  // namespace pinnace::plan
