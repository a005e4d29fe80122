#pragma once

#include <absl/status/status.h>

#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/connection.h"

// What `pinnace up` does about a full disk.
namespace pinnace::local {

// If the disk is so full that no process could start, frees a little of the database's reserve.
// Only a running cluster can delete objects to make room.
void MakeRoomToStart(const ClusterFolder& folder);

// Fails if the api-server takes only deletions, because its disk is full.
absl::Status CheckStoreHasRoom(Connection& connection);

// Returns `failure`, with a new first line about the disk if the folder's disk is full and
// `failure` does not mention that.
absl::Status BlameFullDisk(const ClusterFolder& folder, const absl::Status& failure);

}  // namespace pinnace::local
