#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "libs/views/jobs.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Keeps a Job's pod until it has been counted.
inline constexpr char kJobTrackingFinalizer[] = "batch.kubernetes.io/job-tracking";

// Whether spec.managedBy leaves the Job and its pods to a controller other than this one.
bool IsManagedElsewhere(const Object& job);

// With backoffLimitPerIndex, how often an index has failed. Each pod hands this on to its
// replacement, in annotations.
struct IndexFailures {
  int64_t total() const { return int64_t{counted} + ignored; }

  int counted = 0;
  int ignored = 0;  // By the podFailurePolicy. These lengthen the back-off, and nothing else.
};

// What a Job needs to know of one of its pods.
struct JobPod {
  // A pod that is being deleted has failed already, unless the podReplacementPolicy waits for it to
  // end; then it is terminating.
  enum class State { kActive, kTerminating, kSucceeded, kFailed };
  // What the podFailurePolicy does about the pod, if it fails.
  enum class Action { kCount, kIgnore, kFailIndex, kFailJob };

  static JobPod Of(const ObjectPtr& object, const v1::JobSpec& spec);

  // The earlier failures of its index, and its own.
  IndexFailures FailuresOfIndex() const;

  ObjectPtr object;
  State state = State::kActive;
  bool tracked = false;      // It has the finalizer.
  std::optional<int> index;  // Only if the Job is Indexed, and has that index.
  IndexFailures earlier_failures;
  int64_t restarts = 0;  // Of all its containers.
  absl::Time ended_at;
  Action action = Action::kCount;
  std::string matched_rule;  // Which rule chose the action and why, in words.
};

v1::Pod NewJobPod(const v1::Job& job, const Object& object, std::optional<int> index,
                  IndexFailures earlier_failures);

// Removes the finalizer, whatever else has changed in the pod.
Write ToUntrack(const Object& pod);

}  // namespace pinnace::controller_manager
