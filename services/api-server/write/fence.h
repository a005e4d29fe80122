#pragma once

#include <absl/status/status.h>

#include "libs/client/write.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/store/store.h"

// Fencing keeps out the writes of a deposed leader. A component's epoch is the
// spec.leaseTransitions of its Lease in kube-system, and each of its batches names that epoch.
namespace pinnace::api_server {

// Returns a FencedError unless `fence` names the latest epoch of its Lease, pending or durable.
absl::Status CheckFence(const Fence& fence, const Store& store);

// Raises each epoch in `restored` to the one in `store`, so that a restore does not bring back an
// epoch that has been fenced off.
void RaiseEpochs(JournalState& restored, const Store& store);

}  // namespace pinnace::api_server
