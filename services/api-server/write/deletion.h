#pragma once

#include <cstdint>
#include <optional>

#include <absl/time/time.h>

#include "libs/client/write.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/write/plan.h"

// How an object of any kind is deleted: grace periods, propagation and finalizers.
namespace pinnace::api_server {

// What an object's kind adds to the caller's options.
struct DeletionTerms {
  // The grace period that the object gets if it has none yet. Absent for a kind that is not
  // deleted gracefully.
  std::optional<int64_t> grace_seconds;
  Propagation default_propagation = Propagation::kBackground;
};

// Plans a deletion. An object is removed at once unless it has a grace period or finalizers,
// including those for orphaning and foreground deletion; then it is marked as terminating. Deleting
// it again can shorten its grace period, but never lengthen it.
WritePlan PlanDeletion(const Object& object, const Write::Delete& options,
                       const DeletionTerms& terms, absl::Time now);

// Adds the finalizer that `propagation` calls for, and removes the finalizers of other
// propagations. kDefault changes nothing.
void SetPropagationFinalizer(v1::ObjectMeta& metadata, Propagation propagation);

// Whether an update from `old` to `updated` takes away the last thing that a deletion waited for.
bool CompletesDeletion(const v1::ObjectMeta& updated, const v1::ObjectMeta& old);

}  // namespace pinnace::api_server
