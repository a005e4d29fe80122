#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>

#include "libs/base/executor.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/journal/store_guard.h"

namespace pinnace::api_server {

struct SqliteOptions {
  // If not 0, the database acts as on a full disk once it has this size.
  int64_t max_bytes = 0;
  GuardOptions guard;
};

// Opens the journal in `folder`, which it makes if need be. Fails if another process has the
// folder. The database itself is first read, and made or migrated, by Load().
//
// The journal works on a thread of its own, and a commit is one transaction, synced to disk. Once
// it has resigned or been destroyed, cluster.db alone holds everything. `executor` must outlive it.
// The journal is a RepairableJournal.
absl::StatusOr<std::unique_ptr<Journal>> OpenSqliteJournal(Executor& executor,
                                                           const std::filesystem::path& folder,
                                                           const SqliteOptions& options = {});

}  // namespace pinnace::api_server
