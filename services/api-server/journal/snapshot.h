#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/api-server/journal/journal.h"

// A snapshot's file is the line "pinnace-snapshot 1", a pinnace.storage.Snapshot, and the 32 bytes
// of the SHA-256 of the line and the message.
namespace pinnace::api_server {

// Returns the file of a snapshot. It fails, naming the object, rather than return a file that
// DecodeSnapshot() would refuse.
absl::StatusOr<std::string> EncodeSnapshot(Revision revision,
                                           const std::vector<ObjectPtr>& objects);

// Reads the file of a snapshot into a state with no cluster id. Fails unless every object in it is
// sound and of a known kind.
absl::StatusOr<JournalState> DecodeSnapshot(absl::string_view file);

}  // namespace pinnace::api_server
