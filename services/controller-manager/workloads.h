#pragma once

#include "services/controller-manager/workloads/workload_controller.h"

namespace pinnace::controller_manager {

// The four controllers, and what each must hear of besides its own dependents.
class Workloads {
 public:
  explicit Workloads(ControllerContext context);

 private:
  WorkloadController deployments_;
  WorkloadController daemon_sets_;
  WorkloadController stateful_sets_;
  WorkloadController jobs_;
};

}  // namespace pinnace::controller_manager
