#pragma once

#include "services/controller-manager/workloads/workload_controller.h"

namespace pinnace::controller_manager {

// The controllers of Deployments, DaemonSets, StatefulSets and Jobs. Each hears of its own
// workloads and their dependents; this class passes on the other changes that their plans depend
// on.
class Workloads {
 public:
  explicit Workloads(ControllerContext context);

 private:
  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnClaimChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void EnqueueStatefulSetNaming(const Object& pod);
  void EnqueueDeploymentWaitingFor(const Object& pod);

  const ControllerContext context_;
  WorkloadController deployments_;
  WorkloadController daemon_sets_;
  WorkloadController stateful_sets_;
  WorkloadController jobs_;
};

}  // namespace pinnace::controller_manager
