#pragma once

#include <cstdint>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/views/pod_status.h"

namespace pinnace::controller_manager {

inline constexpr char kDeletionByTaintManager[] = "DeletionByTaintManager";

// What workload controllers need to know of a pod, read from its bytes without parsing them.
struct PodView {
  enum class Phase : uint8_t { kPending, kUnknown, kRunning };

  static PodView Of(ObjectPtr pod);

  ObjectPtr pod;
  int64_t ready_since = 0;  // In Unix seconds; 0 if it is not ready or does not say.
  int32_t deletion_cost = 0;
  int32_t restarts = 0;  // Of the container that has restarted most.
  int32_t sidecar_restarts = 0;
  Phase phase = Phase::kPending;
  bool ready = false;
  bool leaving = false;  // Its eviction waits for its replacement.
};

}  // namespace pinnace::controller_manager
