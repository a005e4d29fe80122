#pragma once

#include <cstdint>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/views/pod_status.h"

namespace pinnace::controller_manager {

// What workload controllers need to know of a pod to count it and to rank it for deletion. Making a
// PodView does not parse the pod.
struct PodView {
  // The phases of an active pod, in the order in which a scale-down deletes such pods.
  enum class Phase : uint8_t { kPending, kUnknown, kRunning };

  static PodView Of(ObjectPtr pod);

  ObjectPtr pod;
  // When the pod became Ready, in Unix seconds, or 0 if it is not Ready or does not say when.
  int64_t ready_since = 0;
  int32_t deletion_cost = 0;
  int32_t restarts = 0;          // The highest count among its containers.
  int32_t sidecar_restarts = 0;  // The highest count among its sidecars.
  Phase phase = Phase::kPending;
  bool ready = false;
  // Whether the pod's eviction has been asked for, and is deferred until the pod has been replaced.
  bool eviction_pending = false;
};

}  // namespace pinnace::controller_manager
