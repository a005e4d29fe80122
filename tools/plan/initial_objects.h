#pragma once

#include <vector>

#include <absl/time/time.h>

#include "tools/inspect/dump/dump.h"
#include "tools/plan/absent_owners.h"
#include "tools/plan/pod_problems.h"

namespace pinnace::plan {

// The objects that a copy starts with. They are a dump's, changed so that an api-server could have
// stored them and the controllers leave them as they are:
//  - a pod that is unready or Pending on its node is scripted to stay so;
//  - an object keeps a controller that the dump lacks, and is not garbage-collected;
//  - a definition has no conversion webhook;
//  - the namespaces, priority classes, claims and revisions that pods show are made up, where the
//    dump leaves them out.
struct InitialObjects {
  std::vector<ObjectPtr> objects;
  absl::Time latest;  // No object was created after this time.
};

InitialObjects InitialObjectsOf(const inspect::Dump& dump, const AbsentOwners& absent,
                                const BrokenTemplates& broken_templates);

}  // namespace pinnace::plan
