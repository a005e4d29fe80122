#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "libs/client/write.h"
#include "pinnace/twin/cluster.pb.h"

// Writes and their results as messages of the Cluster service. cluster_wire.h has the reads, and
// says what a twin is.
namespace pinnace {

// Fills in the request for `write`. The request names its kind by the qualified plural, and asks
// the server not to supply a field manager.
void ToTwin(const Write& write, twin::Write& out);

twin::BatchResponse ToTwin(const std::vector<WriteResult>& results);
absl::StatusOr<std::vector<WriteResult>> FromTwin(const twin::BatchResponse& response);

}  // namespace pinnace
