#pragma once

#include <filesystem>

#include "tools/local/cluster/local_cluster.h"
#include "tools/pinnace/feedback.h"

namespace pinnace::cli {

// Returns the local cluster in `folder`, set up to show its progress and warnings to the user.
inline local::LocalCluster OpenLocalCluster(const std::filesystem::path& folder) {
  return local::LocalCluster(folder, /*programs=*/{}, TerminalFeedback());
}

}  // namespace pinnace::cli
