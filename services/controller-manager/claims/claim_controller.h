#pragma once

#include <optional>
#include <vector>

#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace {

// The next write for a PersistentVolumeClaim, given the pods that use it, are bound and have not
// ended. It is tied for good to the node of the first, and is then Bound. One that is deleted stays
// until there is no such pod.
std::optional<Write> PlanClaim(const Object& claim, const std::vector<ObjectPtr>& users);

class ClaimController {
 public:
  explicit ClaimController(ControllerContext context);

 private:
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);

  const ControllerContext context_;
  WorkQueue queue_;
  ObjectGroups users_;  // By the claim's key.
};

}  // namespace pinnace
