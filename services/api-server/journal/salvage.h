#pragma once

#include <absl/time/time.h>

#include "libs/base/random.h"
#include "services/api-server/journal/journal.h"

namespace pinnace::api_server {

// Makes what is left of a store safe to serve, since controllers would take a lost object for one
// that was deleted.
//
// - An object loses each ownerReference to an owner that is gone, or it would be collected.
// - A Namespace that is gone but still has objects is made anew.
// - A Node is left for its agent to register, as only the agent knows its labels.
//
// `state.recent` must be empty. Each object that is changed or made takes the next revision.
void Salvage(JournalState& state, Random& random, absl::Time now);

}  // namespace pinnace::api_server
