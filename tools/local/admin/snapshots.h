#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "pinnace/v1/snapshots.pb.h"
#include "tools/local/connection.h"
#include "tools/local/feedback.h"

// Calls of the Snapshots service. A stream goes to one api-server only, so first find one that
// serves, with Connection::AwaitServing().
namespace pinnace::local {

struct Snapshot {
  std::string bytes;  // The content of a snapshot file.
  v1::SnapshotSummary summary;
};

// Returns every object of the cluster, as of one moment.
absl::StatusOr<Snapshot> SaveSnapshot(Connection& cluster, const Feedback& feedback);

// Replaces every object with those of a snapshot file, in one step. InvalidArgument means that the
// api-server has refused the file, and changed nothing.
absl::StatusOr<v1::SnapshotSummary> RestoreSnapshot(Connection& cluster, absl::string_view bytes,
                                                    const Feedback& feedback);

}  // namespace pinnace::local
