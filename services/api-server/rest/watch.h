#pragma once

#include "services/api-server/rest/call.h"
#include "services/api-server/rest/options.h"

namespace pinnace::api_server::rest {

// Answers `call` with a stream of watch events, which lasts until the client leaves, the timeout
// passes or the registry ends the watch. Bookmarks have the type of the call's route.
void StartWatch(const CallPtr& call, const WatchOptions& options);

}  // namespace pinnace::api_server::rest
