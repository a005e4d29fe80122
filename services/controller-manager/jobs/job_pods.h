#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "libs/views/jobs.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// The finalizer that keeps a Job's pod until the Job has counted it.
inline constexpr char kJobTrackingFinalizer[] = "batch.kubernetes.io/job-tracking";

// Returns whether spec.managedBy leaves the Job and its pods to a controller other than this one.
bool IsManagedElsewhere(const Object& job);
// Returns whether the Job is Complete or Failed.
bool HasJobFinished(const Object& job);

// How often an index has failed, in a Job with backoffLimitPerIndex. Each pod has the counts of the
// pods before it in its annotations.
struct IndexFailures {
  int64_t total() const { return int64_t{counted} + ignored; }

  int counted = 0;  // Failures that count towards backoffLimitPerIndex.
  int ignored = 0;  // Failures that the podFailurePolicy ignores. They only lengthen the back-off.
};

// What a Job needs to know of one of its pods.
struct JobPod {
  // A pod that is being deleted counts as failed at once, unless the podReplacementPolicy waits for
  // it to end. Until then it is terminating.
  enum class State { kActive, kTerminating, kSucceeded, kFailed };
  // What the podFailurePolicy does about the pod, if it fails.
  enum class Action { kCount, kIgnore, kFailIndex, kFailJob };

  static JobPod Of(const ObjectPtr& object, const v1::JobSpec& spec);

  // Returns the earlier failures of the pod's index, plus the pod's own if it has failed.
  IndexFailures FailuresOfIndex() const;

  ObjectPtr object;
  State state = State::kActive;
  bool tracked = false;      // Whether the pod has the tracking finalizer.
  std::optional<int> index;  // Absent unless the Job is Indexed and the index is valid.
  IndexFailures earlier_failures;
  int64_t restarts = 0;  // The sum over all the pod's containers.
  absl::Time ended_at;   // Meaningful only if the pod has succeeded or failed.
  Action action = Action::kCount;
  std::string matched_rule;  // Which rule chose the action and why, in words.
};

// Returns a new pod of the Job. `object` is the stored form of `job`, and `index` is absent unless
// the Job is Indexed.
v1::Pod NewJobPod(const v1::Job& job, const Object& object, std::optional<int> index,
                  IndexFailures earlier_failures);

// Removes the tracking finalizer with a patch, which does not conflict with other changes to the
// pod.
Write ToRemoveTrackingFinalizer(const Object& pod);

}  // namespace pinnace::controller_manager
