#pragma once

#include <cstdint>

#include <absl/strings/string_view.h>

#include "libs/api/object.h"

namespace pinnace {

inline constexpr char kDisruptionTarget[] = "DisruptionTarget";
inline constexpr char kDeletionByTaintManager[] = "DeletionByTaintManager";

// Neither ended nor being deleted: it counts as a replica.
bool IsActive(const Object& pod);

// Why the pod's DisruptionTarget condition is True; empty if it is not.
absl::string_view DisruptionReason(const Object& pod);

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

}  // namespace pinnace
