#pragma once

#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/client/write.h"

namespace pinnace::inspect {

// Writes to a cluster and waits on it, on virtual or on real time. Each call blocks. The cluster's
// changes are reported to whoever observes it only during these calls.
class ClusterDriver {
 public:
  virtual ~ClusterDriver() = default;

  virtual absl::Time Now() const = 0;
  // Lets time pass until `done` is true, and returns false if `limit` passes first. It fails only
  // when the user interrupts the program.
  virtual absl::StatusOr<bool> RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) = 0;
  // Commits the writes, and returns once their effects have been reported to the observer.
  virtual absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch) = 0;
};

}  // namespace pinnace::inspect
