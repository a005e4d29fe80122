#pragma once

#include <absl/status/statusor.h>

#include "services/api-server/journal/sqlite/sqlite_connection.h"
#include "services/api-server/journal/storage.h"

namespace pinnace::api_server {

// Reads and checks a database of this format or an earlier one. Damage is not an error: the result
// names it, and has every sound object that can still be reached. A later format counts as damage,
// because a changed byte can look like one.
absl::StatusOr<StoredState> ReadDatabase(SqliteConnection& connection);

}  // namespace pinnace::api_server
