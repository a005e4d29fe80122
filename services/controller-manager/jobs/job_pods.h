#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libs/api/jobs.h"
#include "services/controller-manager/workloads/plan.h"

namespace pinnace {

// Keeps a Job's pod until it has been counted.
inline constexpr char kJobTrackingFinalizer[] = "batch.kubernetes.io/job-tracking";

// What a Job needs to know of one of its pods.
struct JobPod {
  enum class State { kActive, kLeaving, kSucceeded, kFailed };
  // What the podFailurePolicy makes of a failure.
  enum class Ruling { kCount, kIgnore, kFailIndex, kFailJob };

  // A pod that is being deleted has failed already, unless the Job waits for it to end.
  static JobPod Of(const ObjectPtr& pod, const v1::JobSpec& spec);

  // For an Indexed Job with backoffLimitPerIndex: how often its index has failed, this pod
  // included.
  int FailuresOfIndex() const {
    return earlier_failures + (state == State::kFailed && ruling != Ruling::kIgnore ? 1 : 0);
  }

  ObjectPtr object;
  State state = State::kActive;
  bool tracked = false;  // It has the finalizer.
  std::optional<int> index;
  int earlier_failures = 0;
  int restarts = 0;  // Of all its containers.
  absl::Time ended_at;
  Ruling ruling = Ruling::kCount;
  std::string why;  // For kFailJob.
};

v1::Pod NewJobPod(const v1::Job& job, const Object& object, std::optional<int> index,
                  int earlier_failures);

// Removes the finalizer, whatever else has changed in the pod.
Write ToUntrack(const Object& pod);

}  // namespace pinnace
