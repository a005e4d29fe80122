#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "libs/client/write.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/connection.h"

namespace pinnace::inspect {

// Checks every object as an apply would, and stores nothing. Returns a result for each manifest.
// The prerequisites must come first. libs/apply has the decisions.
absl::StatusOr<std::vector<WriteResult>> DryRunApply(local::Connection& cluster,
                                                     const std::vector<NamedManifest>& manifests);

}  // namespace pinnace::inspect
