#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>

#include "libs/base/executor.h"
#include "services/api-server/journal/journal.h"

namespace pinnace {

struct SqliteOptions {
  // If not 0, the database acts as on a full disk once it has this size.
  int64_t max_bytes = 0;
};

// Opens the journal in `folder`/cluster.db, making both if need be. Fails if another process has
// the folder, if the file is no database, or if a newer Pinnace wrote it.
//
// The journal works on a thread of its own, and a commit is one transaction, synced to disk.
// Destroying it waits for the call in progress. `executor` must outlive it.
absl::StatusOr<std::unique_ptr<Journal>> OpenSqliteJournal(Executor& executor,
                                                           const std::filesystem::path& folder,
                                                           const SqliteOptions& options = {});

}  // namespace pinnace
