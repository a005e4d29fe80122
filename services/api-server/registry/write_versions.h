#pragma once

#include "services/api-server/registry/write_progress.h"
#include "services/api-server/write/request.h"

// The versions that a write of a custom object passes through. The stored object is converted to
// the write's own version, and what the write makes of it is converted to the storage version.
//
// ConvertCurrent() and ConvertPlan() do nothing for a built-in kind or a component. If they need a
// webhook, they leave the work in `progress.conversion`, and TakeConverted() ends it after the
// wait.
namespace pinnace::api_server {

// Returns the version in which a write is spelled, or null if that is not served. A component's
// write leaves a custom object in the version that it is stored in, even one that its definition
// has dropped, so any version will do for it.
const KindVersion* VersionOfWrite(const Catalog& catalog, const Identity& caller,
                                  const Write& write);

// Sets `progress.live`.
void ConvertCurrent(const WriteRequest& request, WriteProgress& progress);

// Puts the draft's plan in the storage version, with that version's defaults.
void ConvertPlan(const WriteRequest& request, WriteProgress& progress);

// Moves the object of `progress.conversion` to where the step that follows expects it.
void TakeConverted(WriteProgress& progress);

}  // namespace pinnace::api_server
