#pragma once

#include <filesystem>

#include <absl/status/status.h>

#include "libs/contracts/store_files.h"

// Puts one closed database in the place of another.
namespace pinnace::api_server {

// Returns the path at which a replacement for `database` is built.
std::filesystem::path DraftOf(const std::filesystem::path& database);

// Deletes what an attempt to build a draft may have left.
void DiscardDraftOf(const std::filesystem::path& database);

// Makes the finished draft the database's successor, and waits for the disk. From then on the
// replacement is decided: if a crash interrupts it, the next start finishes it.
absl::Status PromoteDraftOf(const std::filesystem::path& database);
bool HasSuccessor(const std::filesystem::path& database);

// Renames the database and its log to the first free cluster.db.refused-N, unless both are empty.
absl::Status SetAside(const std::filesystem::path& database);

// Deletes the database's log, renames the successor to the database, and waits for the disk.
absl::Status InstallSuccessorOf(const std::filesystem::path& database);

}  // namespace pinnace::api_server
