#pragma once

#include <map>
#include <vector>

#include "services/controller-manager/jobs/job_pods.h"

namespace pinnace::controller_manager {

// A Job's progress, worked out from its status and its pods together. `active` and `awaiting_retry`
// point into `pods`, so a tally must not be copied.
struct JobTally {
  // Which outcome, if any, the stored status has declared.
  enum class Declared { kNothing, kSuccessCriteriaMet, kFailureTarget };

  static JobTally Of(const v1::Job& job, const std::vector<ObjectPtr>& pods);

  bool IsIndexFinished(int index) const {
    return completed.Contains(index) || failed_indexes.Contains(index);
  }

  Declared declared = Declared::kNothing;
  std::vector<JobPod> pods;  // May leave out succeeded pods that have been counted.
  std::vector<const JobPod*> active;
  int terminating = 0;
  // `succeeded`, `failed`, `completed` and `failed_indexes` include the ended pods that the status
  // does not count yet.
  int succeeded = 0;
  int failed = 0;
  IndexSet completed;
  IndexSet failed_indexes;
  // With backoffLimitPerIndex: for each index that is owed another pod, the pod that failed last.
  std::map<int, const JobPod*> awaiting_retry;
};

// Takes each ended pod one step towards being counted in `status`. These steps count a pod exactly
// once, whenever it is deleted and whenever the controller is killed:
//
//   1. its uid, or its index, is noted in the status;
//   2. once that is stored, its finalizer is removed;
//   3. once that is gone, its uid is removed from the status and the count is raised.
//
// A pod that awaits a retry is held back, as only its annotations say how often its index has
// failed. Once the Job's outcome is stored, no pod is waited for: a pod that has not ended counts
// as failed if the Job fails, and not at all if the Job succeeds. Returns whether nothing is left
// to count.
bool PlanCounting(const v1::Job& job, const JobTally& tally, v1::JobStatus& status,
                  WorkloadPlan& plan);

}  // namespace pinnace::controller_manager
