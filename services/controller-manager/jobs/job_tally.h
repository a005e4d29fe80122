#pragma once

#include <map>
#include <vector>

#include "services/controller-manager/jobs/job_pods.h"

namespace pinnace::controller_manager {

// How far a Job has come, by its status and its pods together.
struct JobTally {
  // What the stored status says of the Job's end.
  enum class Stage { kRunning, kSuccessCriteriaMet, kFailureTarget };

  static JobTally Of(const v1::Job& job, const std::vector<ObjectPtr>& pods);

  bool IsSettled(int index) const {
    return completed.Contains(index) || failed_indexes.Contains(index);
  }

  Stage stage = Stage::kRunning;
  std::vector<JobPod> pods;
  std::vector<const JobPod*> active;
  int terminating = 0;
  // These include pods that the status does not count yet.
  int succeeded = 0;
  int failed = 0;
  IndexSet completed;
  IndexSet failed_indexes;
  // With backoffLimitPerIndex: for each index that is owed another pod, the one that failed last.
  std::map<int, const JobPod*> awaiting_retry;
};

// Takes each pod that has ended one step towards being counted exactly once, whenever it is deleted
// and wherever the controller is killed:
//
//   1. its uid, or its index, is noted in the status;
//   2. once that is stored, its finalizer is removed;
//   3. once that is gone, its uid gives way to a count.
//
// A pod that awaits a retry is held back, as it alone knows how often its index has failed. Once
// the Job's outcome is stored, no pod is waited for: one that has not ended counts as failed if the
// Job fails, and not at all if it succeeds. Returns whether nothing is left to count.
bool PlanCounting(const v1::Job& job, const JobTally& tally, v1::JobStatus& status,
                  WorkloadPlan& plan);

}  // namespace pinnace::controller_manager
