#pragma once

#include <memory>

#include "libs/base/executor.h"
#include "services/api-server/journal/storage.h"
#include "services/api-server/journal/store_guard.h"

namespace pinnace::api_server {

// Runs `storage` on a thread of its own, and posts the results to `executor`, which must outlive
// the journal. Only what `guard` lets through is loaded. Destroying the journal waits for the call
// in progress.
std::unique_ptr<Journal> JournalOnThread(Executor& executor, std::unique_ptr<Storage> storage,
                                         std::shared_ptr<StoreGuard> guard);

}  // namespace pinnace::api_server
