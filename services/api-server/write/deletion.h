#pragma once

#include <cstdint>
#include <optional>

#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// What an object's kind adds to the caller's options.
struct DeletionTerms {
  // For a kind that is deleted gracefully: the time that this object gets, if it has none yet.
  std::optional<int64_t> grace_seconds;
  Propagation default_propagation = Propagation::kBackground;
};

// An object goes at once unless it has a grace period or finalizers, those for orphaning and
// foreground deletion included; then it is marked as terminating. Deleting it again can shorten
// its grace, but never lengthen it.
WritePlan PlanDeletion(const Object& object, const Write::Delete& options,
                       const DeletionTerms& terms, absl::Time now);

// Warns a user who deletes a Job without saying what is to become of its pods.
void WarnOfOrphanedPods(const WriteContext& context, const Write::Delete& options);

// Leaves the finalizer that `propagation` calls for, and not the other. kDefault changes nothing.
void SetPropagationFinalizer(v1::ObjectMeta& metadata, Propagation propagation);

// Whether an update from `old` to `updated` takes away the last thing that the object waited for.
bool CompletesDeletion(const v1::ObjectMeta& updated, const v1::ObjectMeta& old);

}  // namespace pinnace::api_server
