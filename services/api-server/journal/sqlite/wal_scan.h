#pragma once

#include <filesystem>

namespace pinnace::api_server {

// Whether SQLite would drop finished commits from this write-ahead log.
//
// SQLite stops at the first frame that fails its checksum, and says nothing. Stopping there is
// correct for a crash, which can tear only the last transaction. If a later transaction was
// committed, the frame had been synced and was damaged afterwards. Damage to the last transaction
// looks like a crash.
bool HasCommitsBeyondDamage(const std::filesystem::path& wal);

}  // namespace pinnace::api_server
