#pragma once

#include <vector>

#include "pinnace/v1/controller_revision.pb.h"
#include "tools/inspect/dump/dump.h"

namespace pinnace::plan {

// Returns a ControllerRevision for each StatefulSet and DaemonSet that has none in the dump, under
// the name or hash that the workload's up-to-date pods have. Without a revision, the controller
// would replace every pod.
std::vector<v1::ControllerRevision> MissingRevisions(const inspect::Dump& dump);

}  // namespace pinnace::plan
